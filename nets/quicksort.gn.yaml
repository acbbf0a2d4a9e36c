name: Quicksort
doc: >
  Sort a list by splitting it around its first item, the pivot. Where a program would recurse, a
  token splits: it goes to every output whose predicate holds. The parts are then sorted side by
  side, and each pivot knows its final position as soon as it is chosen.

params:
  numbers: [31, 41, 59, 26, 53, 58, 97, 9, 32, 23]

predicates:
  Smaller:
    means: some item is smaller than the pivot
    when: any([x < items[0] for x in items])
  Larger:
    means: some other item is at least as large as the pivot
    when: any([x >= items[0] for x in items[1:]])
  Next:
    means: every earlier position has been filled
    when: position == count(sorted)

places:
  input: {doc: the whole list}
  smaller:
    doc: the items smaller than the pivot
    set:
      items: "[x for x in items if x < items[0]]"
  pivot:
    doc: the pivot and its position in the sorted list
    set:
      value: items[0]
      position: offset + len([x for x in items if x < value])
    keep: [value, position]
  larger:
    doc: the remaining items, and how many items come before them
    set:
      offset: offset + 1 + len([x for x in items if x < items[0]])
      items: "[x for x in items[1:] if x >= items[0]]"
  sorted: {doc: one number of the sorted list}

transitions:
  Partition:
    doc: Splits each list into up to three tokens.
    batch: all
    outputs:   [smaller, pivot, larger]
    matrix:
      input:   [Smaller, true,  Larger]
      smaller: [Smaller, true,  Larger]
      larger:  [Smaller, true,  Larger]
  Collect:
    doc: Lets the pivots through in order. One that is not next stays, and blocks nobody.
    matrix:
      pivot: {sorted: Next}

tokens:
  - name: α
    place: input
    count: min(len(numbers), 1)
    set: {items: numbers, offset: 0}

stop: count(sorted) == len(numbers)
report:
  sorted: "[t.value for t in tokens(sorted)]"
