params:
  rate: 2 # warning unused "rate"
  base: 1
  room: {expr: base + 1}
predicates:
  Spare: true # warning unused "Spare"
  Full: count(queue) >= room
  Old: {means: it is old, source: (old tokenobj)} # warning untranslated "--set"
places:
  start: {set: {x: 1}} # warning set-never-runs "set of the entry"
  queue: {capacity: room}
  left: {capacity: 1}
  tank: {source: (fill)} # warning untranslated "tank"
  load: {capacity: 1}
  closed: {set: {y: 1}} # warning unfed "column in Arrive is all false" # warning set-never-runs
transitions:
  Arrive:
    outputs: [queue, lost,  wating, closed]
    matrix:
      start: [true,  Full,  false,  false]
      early: [false, false, Old,    false]
      gate:  [false, false, false,  false] # warning false-row "gate"
  Serve: # warning never-fires "no transition feeds waiting"
    matrix:
      waiting: {served: true} # warning unfed "waiting" # warning slip "waiting and wating"
  Fork:
    matrix:
      queue: {left: true, right: true} # warning dropped-branch "split: all"
  Draw:
    matrix:
      tank: {load: true, tank: true} # warning dropped-branch "split: true"
  Loop: # error never-fires "only Loop itself feeds turn"
    join: true
    matrix:
      right: {done: true}
      turn: {turn: true}
tokens: [{place: start}, {place: early}, {place: gate}, {place: tank, chars: {x: base, y: a base}}] # warning plain-data "move it to set"
