# Each step takes one item from the front and adds two, so step i takes i.
# want: {"result": [450015000, 30001]}
params: {n: 30000}
places:
  loop: {set: {i: i + 1, taken: taken + first(xs), xs: "xs[1:] + [2 * i, 2 * i + 1]"}}
transitions:
  Z: {matrix: {loop: {loop: i < n, done: i >= n}}}
tokens: [{place: loop, set: {i: 0, xs: [1], taken: 0}}]
report: {result: "[done.taken, len(done.xs)]"}
