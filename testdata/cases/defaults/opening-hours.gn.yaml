# Nobody arrives while the shop is shut, so no crowd comes when it opens. Each entry brings 12 a day.
# want: {"open": [11.6, 12.4], "thinned": [11.6, 12.4], "crowd": 1}
clock: {until: 24000}
places: {shop: {delay: 1e-9}, a: {sink: true}, b: {sink: true}}
transitions: {Z: {matrix: {shop: {a: true}, street: {b: true}}}}
tokens:
  - {place: shop, rate: 1, when: time % 24 < 12}
  - {place: street, rate: 1, when: chance(0.5)}
report: {open: entered(a) / 1000, thinned: entered(b) / 1000, crowd: peak_count(shop)}
