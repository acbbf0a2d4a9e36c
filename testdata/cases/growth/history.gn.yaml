# Each value is one more than the last in the history.
# want: {"result": [30000, 30001]}
params: {n: 30000}
places:
  loop: {set: {i: i + 1, x: last(history(x)) + 1, count: len(history(x))}}
transitions:
  Z: {matrix: {loop: {loop: i < n, done: i >= n}}}
tokens: [{place: loop, set: {i: 0, x: 0}}]
report: {result: "[done.x, done.count]"}
