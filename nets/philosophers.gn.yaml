name: Dining philosophers
doc: >
  Philosophers sit around a table with one fork between each two, and need both of their forks to
  eat. A place feeds only one transition, so two philosophers cannot each reach for a fork: one
  arbiter hands out both forks at once. Nobody ever holds a single fork, so there is no deadlock.

params:
  seats: 5
  appetite: 3   # meals for each philosopher

predicates:
  Chosen:
    means: the arbiter chose this philosopher
    when: seat == Arbiter.chosen
  Needed:
    means: the fork lies beside the chosen philosopher
    when: Arbiter.chosen >= 0 and fork in [Arbiter.chosen, (Arbiter.chosen + 1) % seats]
  Full:
    means: the philosopher has had every meal
    when: meals == appetite
  Released:
    means: the fork's holder has stopped eating
    when: not (holder in [p.seat for p in tokens(eating)])

places:
  thinking: {doc: a philosopher who is thinking, delay: "randint(1, 6)"}
  hungry: {doc: a philosopher who waits for two forks}
  eating:
    doc: one more meal
    set: {meals: meals + 1}
    delay: randint(2, 4)
  table: {doc: a free fork, keep: [fork]}
  held:
    doc: the seat of the fork's holder
    set: {holder: Arbiter.chosen}
  asleep: {doc: a philosopher who has had enough}

transitions:
  Hunger:
    doc: Ends a philosopher's thinking.
    batch: all
    matrix:
      thinking: {hungry: true}
  Arbiter:
    doc: Chooses the philosopher who has waited longest among those whose two forks are free.
    type: ∧(hungry, table)
    batch: all
    action:
      free: "[f.fork for f in tokens(table)]"
      able: "[p.seat for p in tokens(hungry) if p.seat in Arbiter.free and (p.seat + 1) % seats in Arbiter.free]"
      chosen: if(len(Arbiter.able) > 0, Arbiter.able[0], -1)
    outputs:  [eating, held]
    matrix:
      hungry: [Chosen, false]
      table:  [false,  Needed]
  Finish:
    doc: Ends a meal, and then puts its forks back.
    batch: all
    outputs:  [thinking, asleep, table]
    matrix:
      eating: [not Full, Full,   false]
      held:   [false,    false,  Released]

tokens:
  - {name: philosopher, place: thinking, count: seats, set: {seat: index, meals: 0}}
  - {name: fork, place: table, count: seats, set: {fork: index}}

stop: count(asleep) == seats and count(table) == seats
report:
  meals: entered(eating)
  most_eating_at_once: peak_count(eating)
  mean_wait: mean_stay(hungry)
