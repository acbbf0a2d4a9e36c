# Each key holds one more than the key before.
# want: {"result": 30000}
params: {n: 30000}
places:
  loop: {set: {i: i + 1, r: "put(r, text('k', i), r[text('k', i - 1)] + 1)"}}
transitions:
  Z: {matrix: {loop: {loop: i < n, done: i >= n}}}
tokens: [{place: loop, set: {i: 0, r: {k0: 0}}}]
report: {result: "done.r[text('k', n)]"}
