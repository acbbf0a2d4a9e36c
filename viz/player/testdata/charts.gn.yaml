name: Charts
doc: One chart of each kind, which changes with every step.
stop: a.n == 5
places:
  a:
    set:
      n: n + 1
      squares: "{chart: 'line', title: 'Squares', xlabel: 'k', ylabel: 'k²', series: [{name: 'k²', y: [k * k for k in 0..n]}]}"
      feed: "{chart: 'steps', title: 'Feed', series: [{name: 'u', x: [0, 1, 2, 3], y: [1, n, 2]}, {name: 'v', x: [0, 1, 2, 3], y: [n, 0, 1]}]}"
      fit: "{chart: 'scatter', title: 'Fit', diagonal: true, series: [{x: [1, 2, 3], y: [1, 2 + 1 / n, 3], error: [0.1, 0.2, 0.1]}]}"
      values: "{chart: 'grid', title: 'Values', cells: [[10 * n, 2], [false, 0]], labels: [['→', '↓'], ['', '↑']]}"
transitions:
  Z: {matrix: {a: {a: true}}}
tokens:
  - {place: a, chars: {n: 0}}
