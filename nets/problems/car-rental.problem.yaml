name: Car rental
doc: >
  Jack's car rental, from Sutton and Barto. Each night up to five cars can be moved between two
  sites, at 2 a car. Each rental earns 10. Requests and returns are Poisson, and a site holds 20 cars.
params: {room: 20, price: 10, haul: 2}
states:
  first: {initial: 10, values: 0..room}
  second: {initial: 10, values: 0..room}
controls:
  move:   # from the first site to the second
    values: -5..5
    allowed: -second <= move <= first
    initial: 0
noise:
  requests1: poisson(3)
  requests2: poisson(4)
  returns1: poisson(3)
  returns2: poisson(2)
let:
  morning1: min(first - move, room)
  morning2: min(second + move, room)
  rented1: min(morning1, requests1)
  rented2: min(morning2, requests2)
next:
  first: min(morning1 - rented1 + returns1, room)
  second: min(morning2 - rented2 + returns2, room)
horizon: {discount: 0.9}
maximize:
  running: price * rented1 + price * rented2 - haul * abs(move)
