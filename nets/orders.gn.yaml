name: An order workflow
doc: >
  Each order in orders.csv forks into two branches: the goods are picked while the shop waits for
  payment. The wait has a timeout. The branches finish in any order and join again by the order's
  id, and the order is shipped if it was paid in time. Times are in minutes.

params:
  pickers: 2
  pick_time: 2    # the mean time to pick one item
  patience: 30    # how long the shop waits for payment

clock: {unit: min}

predicates:
  Paid:
    means: the payment has come in time
    when: has(pays_after) and pays_after <= patience and waited(pays_after)
  Overdue:
    means: the shop has waited long enough
    when: waited(patience)

places:
  received: {doc: the order's row of the table}
  to_pick: {doc: an order that waits for a picker}
  picking:
    doc: an order in a picker's hands
    capacity: pickers
    delay: items * pick_time * uniform(0.5, 1.5)
  picked: {doc: goods that wait for word of the payment}
  invoiced: {doc: an order that waits for payment}
  paid: {doc: the mark that it was paid, set: {good: true}}
  overdue: {doc: the mark that it was not, set: {good: false}}
  settled: {doc: word of the payment that waits for the goods}
  complete:
    doc: the time since the order came
    set: {lead_time: time - placed}
  shipped: {doc: a paid order, keep: [value, lead_time], sink: true}
  restocked: {doc: a cancelled order, keep: [value, lead_time], sink: true}

transitions:
  Fork:
    doc: Starts both branches, or neither.
    split: all
    matrix:
      received: {to_pick: true, invoiced: true}
  Pick:
    doc: Gives an order to a free picker.
    matrix:
      to_pick: {picking: true}
  Pack:
    doc: Frees the picker.
    matrix:
      picking: {picked: true}
  Await:
    doc: Ends the wait with the payment or the timeout, whichever comes first.
    split: false
    matrix:
      invoiced: {paid: Paid, overdue: Overdue}
  Settle:
    doc: Passes on either outcome.
    matrix:
      paid: {settled: true}
      overdue: {settled: true}
  Join:
    doc: Unites the two branches of one order.
    join: id
    matrix:
      picked: {complete: true}
      settled: {complete: true}
  Dispatch:
    doc: Ships the goods, or puts them back.
    matrix:
      complete: {shipped: good, restocked: not good}

tokens:
  - {name: order, place: received, from: orders.csv, set: {placed: time}}

report:
  shipped: entered(shipped)
  cancelled: entered(restocked)
  revenue: sum_of(shipped.value)
  lead_time: mean_of(shipped.lead_time)
