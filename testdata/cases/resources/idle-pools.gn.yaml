# Machines that no job needs count towards the utilisation.
# want: {"machines": 0.5, "rooms": 0.25}
clock: {until: 10}
resources: {machine: [1, 1, 1, 1], room: {small: 2, large: 6}}
places: {busy: {needs: ["machine[index_no]", "room['small']"], delay: 20}}
transitions: {Start: {matrix: {line: {busy: true}}}, End: {matrix: {busy: {done: true}}}}
tokens: [{place: line, count: 2, set: {index_no: index}}]
report: {machines: utilisation(machine), rooms: utilisation(room)}
