# Customers who find the server busy must not slow the arrivals down, nor wait where nothing counts them.
# refuse: waits
clock: {until: 1000}
places: {serving: {capacity: 1, delay: exponential(1)}, done: {sink: true}}
transitions: {End: {matrix: {serving: {done: true}}}}
tokens: [{place: serving, every: exponential(1.25)}]
