name: A call centre
doc: >
  Calls come at a rate that changes by the hour, and agents work in three shifts. A caller who waits
  too long hangs up. After a call the same agent writes it up, and work in hand is finished when a
  shift ends. Times are in minutes.

params:
  hourly: [6, 3, 1, 1, 1, 6, 18, 30, 90, 120, 120, 108, 90, 108, 120, 96, 72, 60, 60, 54, 42, 30, 18, 12]   # calls
  staff: [2, 10, 6]   # from midnight, 8:00 and 16:00
  talk_time: 4
  notes_time: 1
  patience: 3         # the mean time before a caller hangs up
  days: 30

clock: {unit: min, until: days * 24 * 60}

resources:
  agent: staff[time // 480 % 3]

predicates:
  HangsUp: {means: the caller has waited too long, when: waited(exponential(patience))}

places:
  line: {doc: a caller who waits for an agent}
  talk: {doc: a caller and an agent, needs: agent, delay: exponential(talk_time)}
  notes: {doc: a call that its agent writes up, needs: agent, delay: exponential(notes_time)}
  lost: {doc: a caller who hung up, sink: true}
  answered: {doc: a call that has been dealt with, sink: true}

transitions:
  Answer:
    doc: Gives a free agent the caller who has waited longest.
    split: false
    outputs: [talk, lost]
    matrix:
      line:  [true, HangsUp]
  WrapUp:
    doc: Ends the talk. The call keeps its agent.
    matrix:
      talk: {notes: true}
  Close:
    doc: Frees the agent.
    matrix:
      notes: {answered: true}

tokens:
  - name: call
    place: line
    rate: hourly[time // 60 % 24] / 60

report:
  calls_a_day: entered(line) / days
  share_lost: entered(lost) / entered(line)
  wait: mean_stay(line)
  agents_busy: utilisation(agent)
