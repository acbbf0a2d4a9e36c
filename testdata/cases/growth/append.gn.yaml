# A list that grows at its end holds 1 to n.
# want: {"result": 450015000}
params: {n: 30000}
places:
  loop: {set: {i: i + 1, xs: "xs + [i]"}}
transitions:
  Z: {matrix: {loop: {loop: i < n, done: i >= n}}}
tokens: [{place: loop, set: {i: 0, xs: []}}]
report: {result: "sum(done.xs)"}
