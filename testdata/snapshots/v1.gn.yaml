name: Everything that a snapshot holds
params: {gap: 3}
clock: {until: 60}
history: {n: 2}
places:
  work: {capacity: 3, delay: "randint(1, 9)", set: {n: n + 1, past: history(n)}}
  tally: {merge: {n: sum}, keep: [n]}
  gone: {sink: true}
transitions:
  Start:
    active: {at: 1, for: 4, every: 6}
    capacities: {queue: {work: 2}}
    split: false
    matrix:
      queue: {work: true, late: waited(12)}
  End:
    matrix:
      work: {tally: true, gone: true}
tokens:
  - {place: queue, every: gap, chars: {n: 0, about: {urgent: false, tags: [a, b]}}}
  - {place: queue, every: "randint(2, 9)", count: 6, priority: 1, set: {n: index}}
report: {stay: mean_stay(work), mean: mean_of(gone.n), total: tally.n}
