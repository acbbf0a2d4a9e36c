package approx

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// An averager predicts a weighted mean of the targets of nearby samples, with
// weights that depend on the inputs alone. It never exaggerates a difference
// between two sets of targets, so value iteration with it cannot diverge.

// Neighbours averages the nearest samples by inverse distance, and so passes
// through each sample. Options.Size is their number, by default 4.
type Neighbours struct{}

// Kernel averages the nearest samples with Gaussian weights, whose width follows
// the local spacing of the samples. Options.Size is how many it looks at, by
// default 16, and Options.Smoothing multiplies the width.
type Kernel struct{}

const maxNeighbours = 128

// Fit implements [Approximator].
func (Neighbours) Fit(s Samples, o Options) (Model, error) {
	return fitAverager(&averager{Kind: "neighbours", K: cmp.Or(o.Size, 4)}, s)
}

// Fit implements [Approximator].
func (Kernel) Fit(s Samples, o Options) (Model, error) {
	return fitAverager(&averager{Kind: "kernel", K: cmp.Or(o.Size, 16), Width: 0.3 * orOne(o.Smoothing)}, s)
}

func fitAverager(a *averager, s Samples) (Model, error) {
	if a.K < 1 || a.K > maxNeighbours {
		return nil, fmt.Errorf("an averager takes 1 to %d neighbours, not %d", maxNeighbours, a.K)
	}
	d, err := s.standardise()
	if err != nil {
		return nil, err
	}
	// Merge samples at the same point. Otherwise which of them count as nearest would be arbitrary.
	all := newCloud(d.In, d.z)
	order := make([]int, 0, len(s.Y))
	for i, w := range d.w {
		if w > 0 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return slices.Compare(all.point(i), all.point(j)) })
	a.In = d.In
	for k, i := range order {
		if k == 0 || !slices.Equal(all.point(i), all.point(order[k-1])) {
			a.Points = append(a.Points, all.point(i)...)
			a.Targets, a.Weights = append(a.Targets, s.Y[i]), append(a.Weights, d.w[i])
			continue
		}
		last := len(a.Targets) - 1
		a.Weights[last] += d.w[i]
		a.Targets[last] += (s.Y[i] - a.Targets[last]) * d.w[i] / a.Weights[last]
	}
	return fitted[Model](a)
}

type averager struct {
	Kind string `json:"kind"`
	cloud
	K       int       `json:"neighbours"`
	Width   float64   `json:"width,omitempty"` // of a kernel, as a share of the neighbourhood's radius
	Targets []float64 `json:"targets"`
	Weights []float64 `json:"weights"`
}

func (a *averager) prepare() bool {
	return a.index(64) && a.K >= 1 && a.K <= maxNeighbours && (a.Width > 0) == (a.Kind == "kernel") &&
		len(a.Targets) == a.len() && len(a.Weights) == a.len() && slices.Min(a.Weights) > 0
}

func (a *averager) Predict(dst []float64, x [][]float64) {
	var buf [stackInputs]float32
	var near neighbourhood
	for i := range dst {
		q, ok := a.query(buf[:0], x, i)
		if !ok {
			dst[i] = math.NaN()
			continue
		}
		dst[i] = a.average(near.search(&a.cloud, q, a.K+1))
	}
}

// average gives no weight to the last of K+1 neighbours. A sample thus fades out
// as it leaves the neighbourhood, and the prediction has no jumps.
func (a *averager) average(near []neighbour) float64 {
	const tiny = 1e-12
	first, edge := float64(near[0].squared), float64(near[len(near)-1].squared)+tiny
	if len(near) > a.K {
		near = near[:a.K]
	} else {
		edge *= 2
	}
	radius, rate := math.Sqrt(edge), 1/(2*a.Width*a.Width*edge)
	floor := 0.0
	if a.Width > 0 {
		floor = math.Exp((first - edge) * rate)
	}
	var sum, total float64
	for _, n := range near {
		var w float64
		if a.Width > 0 {
			w = math.Exp((first-float64(n.squared))*rate) - floor
		} else {
			distance := math.Sqrt(float64(n.squared))
			w = (radius - distance) / (distance + tiny)
		}
		w = (w + tiny) * a.Weights[n.id] // neighbours that tie with the last share equally
		sum, total = sum+w*a.Targets[n.id], total+w
	}
	return sum / total
}

type neighbour struct {
	squared float32
	id      int32
}

// A neighbourhood collects the k points nearest to a query, nearest first.
type neighbourhood struct {
	k, n    int
	bound   float32 // what a point must beat
	found   [maxNeighbours + 1]neighbour
	scratch [64]float32
}

func (h *neighbourhood) search(c *cloud, q []float32, k int) []neighbour {
	h.k, h.n, h.bound = k, 0, math.MaxFloat32
	h.visit(c.root, q)
	return h.found[:h.n]
}

func (h *neighbourhood) visit(n *node, q []float32) {
	if n.left != nil {
		a, b, gapA, gapB := n.children(q)
		if gapA < h.bound {
			h.visit(a, q)
		}
		if gapB < h.bound {
			h.visit(b, q)
		}
		return
	}
	if distances(h.scratch[:], n.blocks, q, 0) >= h.bound {
		return
	}
	for i, squared := range h.scratch[:len(n.ids)] {
		if squared >= h.bound {
			continue
		}
		h.n = min(h.n+1, h.k)
		at := h.n - 1
		for ; at > 0 && h.found[at-1].squared > squared; at-- {
			h.found[at] = h.found[at-1]
		}
		h.found[at] = neighbour{squared, n.ids[i]}
		if h.n == h.k {
			h.bound = h.found[h.k-1].squared
		}
	}
}
