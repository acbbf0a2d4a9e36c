name: A nondeterministic automaton
doc: >
  Accept the words over a and b whose third letter from the end is a. Each state is a place, and
  the index matrix is the automaton's table. On each a, the token in q0 splits: one part guesses
  that this is the letter, and the other reads on. The word is accepted if any guess was right.

params:
  word: abbababb

predicates:
  A: {means: the next letter is a, when: "rest[:1] == 'a'"}
  Letter: {means: a letter is left to read, when: len(rest) > 0}
  End: {means: the whole word has been read, when: len(rest) == 0}

places:
  q0:
    doc: the unread letters, before the guess
    set: {rest: "rest[1:]"}
  q1:
    doc: the unread letters, just after the guessed a
    set: {rest: "rest[1:]"}
  q2:
    doc: the unread letters, one letter after the guess
    set: {rest: "rest[1:]"}
  q3:
    doc: the unread letters, two letters after the guess
    set: {rest: "rest[1:]"}
  accepted: {doc: a guess that was right}
  rejected: {doc: a guess that was wrong, sink: true}

transitions:
  Read:
    doc: Reads one letter in every state at once.
    outputs: [q0,     q1,    q2,     q3,     accepted, rejected]
    matrix:
      q0:    [Letter, A,     false,  false,  false,    End]
      q1:    [false,  false, Letter, false,  false,    End]
      q2:    [false,  false, false,  Letter, false,    End]
      q3:    [false,  false, false,  false,  End,      Letter]

tokens:
  - {name: α, place: q0, set: {rest: word}}

report:
  accepted: count(accepted) > 0
  guesses: entered(q1)
