name: NDP routing, marked as printed
doc: With tokens in l1, l2 and l3 only, Z1 waits for l16 for ever.
stop: count(l17) > 0
predicates:
  W1: {means: the next iteration is performed, when: l7.round < 4}
  W2: {means: a neural network approximator is needed, when: l7.round > 1}
  W3: {means: the NDP algorithm ends, when: l8.round >= 4}
places:
  l4: {merge: true}
  l5: {merge: true}
  l6: {merge: true}
  l7: {merge: true, set: {round: round + 1}}
  l8: {merge: true}
  l9: {merge: true}
  l10: {merge: true}
  l11: {merge: true}
  l12: {merge: true}
  l13: {merge: true}
  l14: {merge: true}
  l15: {merge: true, set: {fitted: time}}
  l16: {merge: true}
  l17: {merge: true}
  l18: {merge: true}
  l19: {merge: true}
  l20: {merge: true}
transitions:
  Z1: # error never-fires "it needs l16, which nothing can mark first"
    type: ∧(l1, l2, l3, l16)
    outputs: [l4,    l5,    l6,   l7]
    matrix:
      l1:    [false, true,  true, false]
      l2:    [true,  false, true, false]
      l3:    [true,  true,  true, false]
      l16:   [true,  false, true, true]
  Z2: # warning never-fires "never fires either"
    type: ∧(∧(l4, l5, l6, l7), ∨(∧(l13, l14), l20))
    outputs: [l8,    l9,    l10,   l11,   l12,   l13,   l14]
    matrix:
      l4:    [false, true,  false, true,  false, true,  false]
      l5:    [false, true,  true,  false, true,  false, false]
      l6:    [false, false, true,  false, false, false, true]
      l7:    [true,  false, false, true,  false, false, false]
      l13:   [W1,    W1,    W1,    W1,    false, false, false]
      l14:   [false, false, W1,    false, W2,    false, false]
      l15:   [false, false, true,  true,  false, false, true]
      l20:   [false, false, false, W1,    false, false, true]
  Z3: # warning never-fires "never fires either"
    type: ∧(l12)
    outputs: [l15]
    matrix:
      l12:   [true]
  Z4: # warning never-fires "never fires either"
    type: ∧(l8, l9, l10, l11)
    outputs: [l16,   l17,   l18,   l19,   l20]
    matrix:
      l8:    [true,  W3,    false, false, false]
      l9:    [false, false, W3,    false, false]
      l10:   [true,  false, false, W3,    true]
      l11:   [true,  false, false, W3,    false]
tokens:
  - {name: criterion, place: l1}
  - {name: model, place: l2}
  - {name: controls, place: l3, chars: {round: 0}}
