# The earliest date is the clock's start, whatever that is.
# want: {"came": [100, 102]}
clock: {unit: day, start: 100}
transitions:
  Z: {batch: all, matrix: {line: {done: true}}}
tokens: [{place: line, from: dates-and-start.csv, set: {came: time}}]
report: {came: "[t.came for t in tokens(done)]"}
