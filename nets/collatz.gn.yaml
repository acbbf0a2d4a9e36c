name: Collatz
doc: >
  Halve an even number, triple an odd one and add 1, until 1 is reached. One transition and one
  token show the whole idea of a generalized net: predicates choose the way, and the place that
  the token reaches gives it new characteristics.

params:
  start: 27

predicates:
  Even: {means: n is even, when: n % 2 == 0}
  Odd: {means: n is odd and above 1, when: n % 2 == 1 and n > 1}
  One: {means: n has reached 1, when: n == 1}

places:
  input: {doc: the starting number n}
  half:
    doc: n halved
    set: {n: n / 2, moves: moves + 1}
  triple:
    doc: n tripled, plus 1
    set:
      n: 3 * n + 1
      moves: moves + 1
      peak: max(peak, n)
  done: {doc: the number of moves made and the highest n on the way}

transitions:
  Z:
    doc: Looks at n and chooses the next operation.
    outputs:  [half, triple, done]
    matrix:
      input:  [Even, Odd,    One]
      half:   [Even, Odd,    One]
      triple: [true, false,  false]   # 3n + 1 is always even

tokens:
  - {name: α, place: input, set: {n: start, moves: 0, peak: start}}

stop: count(done) == 1
report:
  moves: done.moves
  peak: done.peak
