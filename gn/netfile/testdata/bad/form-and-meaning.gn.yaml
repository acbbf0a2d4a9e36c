params:
  rate: 0,5 # decimal point
  twice: {expr: 2 * rate}
predicates:
  Busy: !idle # write not
  Empty: {} # is empty
places:
  wait: {capasity: twice} # did you mean "capacity"?
  busy:
    sett: {service: "exponential(rate)"} # did you mean "set"?
    delay: servce # did you mean "service"?
  done: {set: {top: max(service, 1)}, merge: sum} # "max(service, 1)" # amount: sum
  gone: {sink: yes, keep: a, b} # true or false # YAML ends this value
  nowhere: {} # nowhere
transitions:
  Start:
    split: some # true, false or all
    matrix:
      wait: {busy: Busy and not Empty}
  End:
    outputs: done, gone # write [done, gone]
    matrix:
      busy: [top > 1, true, false] # got 3 cells
    capacities: {bussy: {done: 1}} # did you mean "busy"?
    layout: {column: 0} # from 1
tokens:
  - {name: a} # has no place
  - {place: wiat} # did you mean "wait"?
  - place: wait
    set:
      state: 'idle' # "'idle'"
      label: "idle" # "'idle'"
      note: "in stock now" # "'in stock now'"
      both: state + label
