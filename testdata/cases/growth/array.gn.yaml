# Each item is one more than the one before.
# want: {"result": 30000}
params: {n: 30000}
places:
  loop: {set: {i: i + 1, xs: "put(xs, i, xs[i - 1] + 1)"}}
transitions:
  Z: {matrix: {loop: {loop: i < n, done: i >= n}}}
tokens: [{place: loop, set: {i: 0, xs: "repeat(0, n + 1)"}}]
report: {result: "last(done.xs)"}
