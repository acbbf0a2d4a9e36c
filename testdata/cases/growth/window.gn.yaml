# A history of the first value and the last 1000.
# want: {"result": [0, 29001, 30000, 1001]}
params: {n: 30000}
places:
  loop: {set: {i: i + 1, x: last(history(x)) + 1, h: history(x)}}
transitions:
  Z: {matrix: {loop: {loop: i < n, done: i >= n}}}
tokens: [{place: loop, set: {i: 0, x: 0}}]
report: {result: "[done.h[0], done.h[1], last(done.h), len(done.h)]"}
history: {x: 1000}
