name: Peer review
doc: >
  A manuscript's way through a journal, written as most published nets are: every predicate and
  characteristic is in words, and there is no code. The net can be drawn and documented as it is.
  With "gnrun step" or "gnrun serve" you answer the predicates yourself, and for a run you bind
  each one, as in --set 'W1=chance(0.7)'.

predicates:
  W1: {means: the manuscript suits the journal}
  W2: {means: the referees recommend it as it stands}
  W3: {means: the referees think that it can be mended}
  W4: {means: the authors are willing to revise it}

places:
  l1: {doc: a new manuscript}
  l2: {doc: the names of the referees}
  l3: {doc: the editor's letter of refusal}
  l4: {doc: the issue in which the paper will appear}
  l5: {doc: the changes that the referees ask for}
  l6: {doc: the referees' reasons for rejection}
  l7: {doc: the revised manuscript and a reply to the referees}
  l8: {doc: the authors' letter of withdrawal}

transitions:
  Z1:
    doc: The editor reads the manuscript.
    outputs: [l2,   l3]
    matrix:
      l1:    [W1,   ¬W1]
      l7:    [true, false]
  Z2:
    doc: The referees report.
    outputs: [l4, l5,       l6]
    matrix:
      l2:    [W2, ¬W2 ∧ W3, ¬W2 ∧ ¬W3]
  Z3:
    doc: The authors answer.
    outputs: [l7, l8]
    matrix:
      l5:    [W4, ¬W4]

tokens:
  - {name: α, place: l1}
