# M/M/1/3 at a load of 0.8: the server is busy 1 - 0.2 / (1 - 0.8^4) = 0.6612 of the time.
# want: {"busy": [0.65, 0.672]}
clock: {until: 50000}
places: {line: {capacity: 2}, serving: {capacity: 1, delay: exponential(1)}, done: {sink: true}}
transitions: {Begin: {matrix: {line: {serving: true}}}, End: {matrix: {serving: {done: true}}}}
tokens: [{place: line, rate: 0.8, when: count(line) < 2}]
report: {busy: mean_count(serving)}
