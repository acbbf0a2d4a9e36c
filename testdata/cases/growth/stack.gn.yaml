# Two pushes and a pop, over and over.
# want: {"result": 10000}
params: {n: 30000}
places:
  loop: {set: {i: i + 1, xs: "if(i % 3 == 0, xs[:len(xs) - 1], xs + [i])"}}
transitions:
  Z: {matrix: {loop: {loop: i < n, done: i >= n}}}
tokens: [{place: loop, set: {i: 0, xs: []}}]
report: {result: "len(done.xs)"}
