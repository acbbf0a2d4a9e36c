# Each letter is the other one than the letter before.
# want: {"result": 15001}
params: {n: 30000}
places:
  loop: {set: {i: i + 1, s: "s + if(s[len(s) - 1] == 'a', 'ж', 'a')"}}
transitions:
  Z: {matrix: {loop: {loop: i < n, done: i >= n}}}
tokens: [{place: loop, set: {i: 0, s: "'a'"}}]
report: {result: "len(replace(done.s, 'ж', ''))"}
