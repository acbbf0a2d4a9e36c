clock: {until: 10}
transitions:
  Sort:
    matrix:
      input: {part: share > 1, parts: share <= 1, late: true}
  Late:
    active: {at: 50} # warning never-fires "the clock stops at 10"
    matrix:
      late: {gone: true}
tokens:
  - {place: input, chars: {share: 1/3}} # warning plain-data "move it to set"
  - {place: input, chars: {share: 1, day: 1/2/2024, code: 12-7, speed: km/h}}
