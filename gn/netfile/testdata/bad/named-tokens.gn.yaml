transitions: {Z: {outputs: [b], matrix: {a: [x > 0]}, capacities: {a: [1, 2]}}} # got a list of 2
tokens:
  alpha: {place: a, chars: {x: 1}} # with a dash
