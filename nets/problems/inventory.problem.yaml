name: Inventory
doc: >
  Order stock for twelve months against a Poisson demand. An order has a fixed cost and a cost per
  item, stock left over costs a little, and a sale that is lost costs much.
params: {room: 15, fixed: 4, unit: 1, holding: 0.5, shortage: 6}
states:
  stock: {initial: 0, values: 0..room}
controls:
  order:
    values: 0..room
    allowed: stock + order <= room
noise:
  demand: poisson(4)
let:
  left: stock + order - demand
next:
  stock: max(left, 0)
horizon: {stages: 12}
minimize:
  running: if(order > 0, fixed, 0) + unit * order + holding * max(left, 0) + shortage * max(-left, 0)
