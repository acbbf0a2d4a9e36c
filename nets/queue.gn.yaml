name: A queue
doc: >
  Customers arrive at random, wait in one line and are served by the first free server. This is
  the M/M/c queue, or M/D/c when service takes a fixed time. With one server the theory gives a
  mean stay of 1 / (1/service − rate), which is 5 here. One run strays from that by a tenth or so;
  --runs 40 gives the mean with its confidence interval.

params:
  rate: 0.8       # customers per unit of time
  service: 1      # the mean time to serve one
  servers: 1
  fixed: false    # whether every service takes the same time
  duration: 10000

clock: {until: duration}

places:
  waiting: {doc: the time of arrival}
  serving:
    doc: a customer with a server
    capacity: servers
    delay: if(fixed, service, exponential(service))
  gone:
    doc: the length of the whole stay
    set: {stay: time - arrived}
    keep: [stay]
    sink: true

transitions:
  Begin:
    doc: Takes the first in line when a server is free.
    matrix:
      waiting: {serving: true}
  End:
    doc: Lets a customer go when the service is over.
    matrix:
      serving: {gone: true}

tokens:
  - {name: customer, place: waiting, every: exponential(1 / rate), set: {arrived: time}}

report:
  stay: mean_of(gone.stay)
  wait: mean_stay(waiting)
  present: mean_count(waiting) + mean_count(serving)
  utilisation: mean_count(serving) / servers
