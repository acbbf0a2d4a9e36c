name: Producer and consumer
doc: >
  A fast producer hands items to a slow consumer through a bounded buffer. The buffer's capacity
  holds the producer back, and a join makes the consumer wait for an item. Nothing is lost, and the
  items are used in the order in which they were made.

params:
  items: 8
  slots: 3
  making_time: 1
  using_time: 3

predicates:
  More: {means: more items are wanted, when: item < items}

places:
  making:
    doc: the number of the item that the producer is making
    set: {item: item + 1}
    delay: making_time
  buffer: {doc: a finished item, name: item, capacity: slots}
  idle: {doc: the consumer with nothing to do, name: consumer, keep: []}
  using: {doc: an item in the consumer's hands, delay: using_time}
  used: {doc: an item that has been used}

transitions:
  Put:
    doc: Splits the item off the producer, who waits while the buffer is full.
    split: all
    matrix:
      making: {buffer: true, making: More}
  Take:
    doc: Moves an item and the consumer together, or not at all.
    join: true
    matrix:
      buffer: {using: true}
      idle: {using: true}
  Finish:
    doc: Parts the consumer from the item.
    matrix:
      using: {used: true, idle: true}

tokens:
  - {name: producer, place: making, chars: {item: 1}}
  - {name: consumer, place: idle}

stop: count(used) == items
report:
  order: "[t.item for t in tokens(used)]"
  fullest_buffer: peak_count(buffer)
  finished_at: time
