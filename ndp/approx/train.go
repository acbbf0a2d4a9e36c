package approx

import (
	"context"
	"math"
	"runtime"
	"sync"

	"gonum.org/v1/gonum/floats"

	"gnrun/internal/parallel"
)

// A trainer fits a network by variable projection: Levenberg–Marquardt moves the
// hidden layer, and after each move the output layer, which is linear, is solved
// exactly. That takes several times fewer iterations than moving both alike.
type trainer struct {
	n, inputs, units int // inputs counts the bias
	smoothing        float64

	z, root []float64   // the samples by rows, and the roots of their weights
	design  []float64   // rows of root·[units' outputs, inputs, target]
	slopes  []float64   // rows of the units' derivatives
	rows    [][]float64 // one chunk of the Jacobian for each core

	output, full, damped system
	memory               *arena
}

// A point is a set of weights with the sums that judge it.
type point struct {
	weights     []float64
	error, size float64 // sums of squares of the residuals and of the weights
}

func (p point) cost(decay float64) float64 { return p.error + decay*p.size }

const (
	// closeEnough is the mean squared error, in standard units, that ends a fit.
	closeEnough = 1e-10
	// stall is the relative gain below which an iteration counts as idle.
	stall = 0.003
	// coreWork is the multiplications, some 25 µs of them, that repay waking a core.
	coreWork = 600_000
)

func newTrainer(d *standard, units int, smoothing float64) *trainer {
	t := &trainer{n: len(d.y), inputs: len(d.z) + 1, units: units, smoothing: smoothing, memory: arenas.Get().(*arena)}
	alloc, even := t.memory.alloc, roundUp(t.n, 2)
	t.output = newSystem(units+t.inputs, alloc)
	t.full = newSystem(t.inputs*units+t.output.p, alloc)
	t.damped = newSystem(t.full.p, alloc)
	t.z, t.root = alloc(even*t.inputs), alloc(even)
	t.design, t.slopes = alloc(even*t.output.stride), alloc(even*units)
	work := t.n * t.full.stride * t.full.stride / 2
	for range max(1, min(runtime.GOMAXPROCS(0), work/coreWork, t.full.stride/16)) {
		t.rows = append(t.rows, alloc(chunk*t.full.stride))
	}
	for i, w := range d.w {
		t.root[i] = math.Sqrt(w)
		linear := t.design[i*t.output.stride+units:]
		for j, v := range append(row(t.z[i*t.inputs:][:0], d.z, i), 1) {
			linear[j] = t.root[i] * v
		}
		linear[t.inputs] = t.root[i] * d.y[i]
	}
	return t
}

func (t *trainer) release() {
	t.memory.used = 0
	arenas.Put(t.memory)
}

// train returns the weights reached from the best of several hidden layers.
func (t *trainer) train(starts [][]float64, iterations int) []float64 {
	n, layer := float64(t.n), t.inputs*t.units
	at, trial := point{weights: zeros(t.full.p), error: math.Inf(1)}, point{weights: zeros(t.full.p)}
	decay := 1e-6 * n
	for _, start := range starts {
		copy(trial.weights, start)
		if t.project(&trial, decay) && trial.cost(decay) < at.cost(decay) {
			at, trial = trial, at
		}
	}
	t.project(&at, decay) // leaves its own rows in design

	damping, growth, idle := max(at.error, 1e-9*n), 2.0, 0
	step, moved := zeros(t.full.p), true
	for ; iterations > 0 && idle < 3 && at.error > closeEnough*n && damping < 1e6*n; iterations-- {
		if moved {
			decay = decayFor(at.error, t.n, t.smoothing)
			t.linearise(at.weights, decay)
		}
		copy(t.damped.a, t.full.a)
		for i := range layer {
			*t.damped.at(i, i) += damping
		}
		expected, ok := t.damped.solve(step)
		floats.AddTo(trial.weights, at.weights, step)
		moved = ok && t.project(&trial, decay) && trial.cost(decay) < at.cost(decay)
		if !moved {
			damping *= 2 * growth
			growth *= 2
			continue
		}
		gain := at.cost(decay) - trial.cost(decay)
		idle++
		if gain > stall*at.cost(decay) {
			idle = 0
		}
		// Nielsen's rule: damp less the better the linear model predicted the gain.
		miss := 2*gain/(expected+damping*floats.Dot(step[:layer], step[:layer])) - 1
		damping *= max(0.2, 1-miss*miss*miss)
		at, trial, growth = trial, at, 2
	}
	return at.weights
}

// project completes p from its hidden layer: the best output layer, and the sums.
func (t *trainer) project(p *point, decay float64) (ok bool) {
	s, out := t.output, p.weights[t.inputs*t.units:]
	hidden(t.design, t.slopes, t.z, p.weights, t.root, s.stride, t.inputs, t.units)
	clear(s.a)
	for lo := 0; lo < t.n; lo += 2 * chunk {
		s.add(t.design[lo*s.stride:], min(2*chunk, t.n-lo))
	}
	p.error, ok = s.ridge(out, decay)
	p.size = floats.Dot(p.weights, p.weights)
	return ok
}

// linearise sets up the Gauss–Newton equations at the weights last projected.
func (t *trainer) linearise(weights []float64, decay float64) {
	s, layer := t.full, t.inputs*t.units
	out := weights[layer:]
	clear(s.a)
	_ = parallel.For(context.Background(), len(t.rows), 1, func(_, part, _ int) { // never cancelled
		for lo := 0; lo < t.n; lo += chunk {
			n := min(chunk, t.n-lo)
			jacobian(t.rows[part], t.design[lo*t.output.stride:], t.slopes[lo*t.units:], out[:t.units],
				n, s.stride, t.output.stride, t.inputs, roundUp(t.output.p+1, 4))
			s.addPart(t.rows[part], n, part, len(t.rows))
		}
	})
	// The last column is Jᵀy. The network's output is the last columns of J times
	// out, so Jᵀ·residuals follows with no further pass over the samples.
	for i := range s.p {
		split := max(i, layer)
		explained := floats.Dot(s.a[i*s.stride:][split:s.p], weights[split:])
		for j := layer; j < split; j++ {
			explained += *s.at(j, i) * weights[j]
		}
		*s.at(i, s.p) -= explained + decay*weights[i]
		*s.at(i, i) += decay
	}
}

// An arena lends a fit its working memory, which would otherwise be most of a
// solve's garbage.
type arena struct {
	slab []float64
	used int
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

// alloc returns n zeros that start on a cache line.
func (a *arena) alloc(n int) []float64 {
	size := roundUp(n, 8)
	if a.used+size > len(a.slab) {
		a.slab, a.used = zeros(max(2*(a.used+size), 2*len(a.slab), 1<<15)), 0
	}
	part := a.slab[a.used:][:n:n]
	a.used += size
	clear(part)
	return part
}
