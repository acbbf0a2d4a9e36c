name: A job shop
doc: >
  Jobs come at random, and each visits some of four machines in an order of its own. A machine does
  one job at a time, and each operation also needs one of the operators. Each queue is served in order
  of arrival; with --set shortest_first=true, the job with the least work left goes first, which
  shortens the mean stay. Times are in hours.

params:
  rate: 0.5         # jobs an hour
  operators: 3
  shortest_first: false
  duration: 10000
  kinds:            # each one's machines in order, and the mean time at each
    - {route: [saw, lathe, drill], times: [0.5, 2, 1]}
    - {route: [mill, drill], times: [3, 0.5]}
    - {route: [saw, mill, lathe, drill], times: [1, 1, 1.5, 0.5]}

clock: {unit: h, until: duration}

resources:
  machine: {saw: 1, lathe: 1, mill: 1, drill: 1}
  operator: operators

predicates:
  More: {means: the job has another operation, when: done < len(route)}

places:
  released: {doc: a job with its route and the time of each operation}
  queue:
    doc: a job that waits for its next machine and an operator
    order: if(shortest_first, sum(times[done:]), 0)
  working:
    doc: a job on a machine
    needs: ["machine[route[done]]", operator]
    delay: times[done]
  worked:
    doc: one more operation done
    set: {done: done + 1}
  finished:
    doc: the length of the job's stay
    set: {stay: time - came}
    keep: [stay]
    sink: true

transitions:
  Route:
    doc: Sends a job to wait for its next machine, or out of the shop.
    outputs:    [queue, finished]
    matrix:
      released: [true,  false]
      worked:   [More,  not More]
  Start:
    doc: Gives a job its machine and an operator, both or neither.
    matrix:
      queue: {working: true}
  End:
    doc: Frees the machine and the operator.
    matrix:
      working: {worked: true}

tokens:
  - name: job
    place: released
    rate: rate
    set:
      kind: randint(0, len(kinds) - 1)
      route: kinds[kind].route
      times: "[exponential(mean) for mean in kinds[kind].times]"
      done: 0
      came: time

report:
  stay: mean_of(finished.stay)
  wait_for_each_machine: mean_stay(queue)
  machines_busy: utilisation(machine)
  operators_busy: utilisation(operator)
