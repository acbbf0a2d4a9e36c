predicates:
  Late: due < time # error missing-characteristic "a token in bare"
report:
  kept: slim.id
  dropped: slim.due # error missing-characteristic "a token in slim"
  guarded: slim.due ?? 0
  all: "[due for due in 1..count(slim)]"
places:
  slim: {keep: [id, weight], set: {weight: due * 2}}
  early:
    set:
      a: b + 1 # error missing-characteristic "arriving in early"
      b: 1
      c: b
  pair: {set: {both: id + colour}}
  ring: {set: {laps: (laps ?? 0) + 1}, delay: laps}
transitions:
  Z:
    matrix:
      orders: {slim: Late}
      bare: {early: Late, ring: has(due) and due > 1}
      ring: {ring: laps < 3, out: laps > 5 and colour == 1} # warning missing-characteristic "colour"
  Join:
    join: id # error missing-characteristic "a token in paint"
    matrix:
      slim: {pair: weight > 0}
      paint: {pair: true}
tokens:
  - {place: orders, chars: {due: 1}, set: {id: due + index}}
  - {place: bare, set: {n: id}} # error missing-characteristic "entry"
  - {place: paint, chars: {colour: 1}}
