name: A genetic algorithm
doc: >
  Pack the most valuable knapsack that is not too heavy. Each token is an individual whose genes
  say which items it takes. A generation is one trip around the net, through selection, crossover,
  mutation and evaluation, and the fittest individual passes unchanged.

params:
  weights: [23, 31, 29, 44, 53, 38, 63, 85, 89, 82]
  values:  [92, 57, 49, 68, 60, 43, 67, 84, 87, 72]
  limit: 165
  size: 24          # individuals
  generations: 30
  mutation: 0.1     # the chance that a gene flips
  last: {expr: len(weights) - 1}

clock: {tick: 1}   # the parents wait for the three steps that their children take

predicates:
  Over: {means: the last generation has been reached, when: generation == generations}
  Fittest: {means: no individual is fitter, when: "id == Select.ranked[0].id"}

places:
  offspring:
    doc: the genes after mutation
    set:
      genes: "[if(chance(mutation), 1 - g, g) for g in genes]"
  population:
    doc: the weight that the genes pack, and the fitness, which is their value unless they are too heavy
    set:
      weight: sum([genes[i] * weights[i] for i in 0..last])
      fitness: if(weight <= limit, sum([genes[i] * values[i] for i in 0..last]), limit - weight)
      generation: generation + 1
  parents:
    doc: the genes of two parents, each the fitter of two individuals drawn at random
    set:
      genes: Select.ranked[min(randint(0, size - 1), randint(0, size - 1))].genes
      mate: Select.ranked[min(randint(0, size - 1), randint(0, size - 1))].genes
  children:
    doc: one parent's genes up to a random cut, and the other's after it
    set:
      cut: randint(1, last)
      genes: genes[:cut] + mate[cut:]
    keep: [id, genes, generation]
  elite:
    doc: the fittest individual, which waits out crossover and mutation
    delay: 3
  best: {doc: the fittest individual of the last generation}
  retired: {doc: the rest of the last generation, sink: true}

transitions:
  Evaluate:
    doc: Weighs and values every knapsack.
    batch: all
    matrix:
      offspring: {population: true}
      elite: {population: true}
  Select:
    doc: Keeps the fittest individual, and replaces each of the others with a pair of parents.
    batch: all
    split: false   # a token takes only the first output whose predicate holds
    action:
      ranked: sort(tokens(population), [-p.fitness for p in tokens(population)])
    outputs:      [best,             retired, elite,   parents]
    matrix:
      population: [Over and Fittest, Over,    Fittest, true]
  Cross:
    doc: Makes one child of each pair.
    batch: all
    matrix:
      parents: {children: true}
  Mutate:
    doc: Flips a few genes.
    batch: all
    matrix:
      children: {offspring: true}

tokens:
  - name: individual
    place: offspring
    count: size
    set:
      id: index
      genes: "[randint(0, 1) for w in weights]"
      generation: 0

stop: count(best) == 1
report:
  value: best.fitness
  weight: best.weight
  items: "[i for i in 0..last if best.genes[i] == 1]"
