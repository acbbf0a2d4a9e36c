name: Euclid's algorithm
doc: >
  Find the greatest common divisor of two whole numbers, by replacing the pair (a, b) with
  (b, a mod b) until b is 0. A place that is both an input and an output of one transition makes
  a loop.

params:
  first: 1071
  second: 462

predicates:
  More: {means: b is not yet 0, when: b != 0}

places:
  input: {doc: the two numbers a and b}
  reduced:
    doc: the pair (b, a mod b)
    set:   # top to bottom, and each line sees the ones above it
      remainder: a % b
      a: b
      b: remainder
    keep: [a, b]
  done:
    doc: the greatest common divisor
    set: {gcd: abs(a)}
    keep: [gcd]

transitions:
  Z:
    doc: Divides once more, or lets the answer out.
    outputs:   [reduced, done]
    matrix:
      input:   [More,    not More]
      reduced: [More,    not More]

tokens:
  - {name: α, place: input, set: {a: first, b: second}}

stop: count(done) == 1
report:
  gcd: done.gcd
  divisions: entered(reduced)
