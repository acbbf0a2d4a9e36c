constants: {size: 3} # unknown key "constants"
places:
  b: {capacity: size, set: [x: 1]} # want a mapping
  d: {delay: x}
  f: {delay: 1}
transitions:
  Y:
    matrix:
      a: b # {place: condition}
  Z:
    matrix:
      c: [true] # needs outputs
  Z: {matrix: {e: {f: true}}} # repeated
  X: {matrix: [g, d]} # want a mapping
tokens:
  - {place: a}
  - {place: e}
  - {place: g}
