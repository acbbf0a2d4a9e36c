name: Kinds of chart
doc: The charts that a method of learning needs, and a tour of them.
stop: count(b) > 0
predicates:
  Done: {means: the estimate is good enough, when: n >= 5 or 1 / (n + 1) < tolerance}
params: {tolerance: 0.01}
places:
  a:
    set:
      n: n + 1
      paths: >
        {chart: 'line', title: 'Trajectories', note: 'Update ' + text(n), xlabel: 'time (h)', ylabel: 'feed (L/h)', steady: true,
        series: [{name: 'sampled', style: 'thin', y: [n * sin(t / 5) + k * t / 99 for t in 0..15]} for k in -12..12]
        + [{name: 'best', style: 'bold', y: [n * sin(t / 5) for t in 0..15]}]}
      cost: >
        {chart: 'heat', title: 'Cost-to-go', xlabel: 'volume (L)', ylabel: 'cells (g/L)', x: 0..10, y: 0..8,
        cells: [[(x - 5)^2 + n * (y - 4)^2 / 3 + x * y / 2 for x in 0..10] for y in 0..8],
        series: [{name: 'samples', style: 'points', x: [k * 7 % 10 for k in 1..20], y: [k * 0.37 for k in 1..20]}]}
      error: "{chart: 'line', title: 'Error', log: true, xlabel: 'update', series: [{y: [0.1^k for k in 0..n]}]}"
      backup: >
        {chart: 'text', title: 'One backup', lines: ['J(x) = min over u of g(x, u) + J′(f(x, u))',
        ['u', 'g', 'J′', 'sum'], [0.5, 1, n, 1 + n], [1, 2.25, n / 3, 2.25 + n / 3]]}
      wide: "{chart: 'grid', title: 'Labels', x: [100.1, 100.2, 100.3, 100.4], y: [400000, 500000], cells: [[1, 2, 3, 4], [5, 6, 7, n]]}"
      moves: "{chart: 'grid', title: 'Moves', cells: [[x + y for x in 0..20] for y in 0..20], labels: [[(x - y) // 4 for x in 0..20] for y in 0..20]}"
      spike: "{chart: 'line', title: 'Spike', series: [{x: [200 * k for k in 0..2000], y: [if(k == 1001, 77, 0) for k in 0..2000]}]}"
      named: "{chart: 'scatter', title: 'Named', xnames: ['new', 'worn', 'broken'], ynames: ['keep', 'replace'], series: [{y: [0, 0, 1]}]}"
transitions:
  Z: {matrix: {a: {a: not Done, b: Done}}}
tokens:
  - {place: a, chars: {n: 0}}
tour:
  - {title: The problem, text: "A token counts <b>updates</b>.\n\nEach draws the charts anew.", show: a}
  - {title: One update, text: Z fires., at: Z, show: [Z]}
  - {text: And again. The bowl steepens., at: Z, charts: [Cost-to-go, One backup]}
  - {title: The end, text: Done holds., at: b}
  - {text: That is all., step: last}
