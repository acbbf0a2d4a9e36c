package approx

import (
	"math"
	"slices"
)

// Density judges a point by its standardised distance to the nearest sample,
// against the distance within which 95% of the samples have a neighbour. Unlike
// [Hull], it follows curved clouds and notices holes.
type Density struct{}

const (
	// minRadius keeps samples that nearly coincide from making a wall.
	minRadius = 1e-3
	// outsideRatio is passed by under 1% of new points from the samples' source.
	outsideRatio = 3
)

// Fit implements [Extrapolation].
func (Density) Fit(x [][]float64) (Guard, error) {
	in, z, err := frameOf(x, rows(x))
	if err != nil {
		return nil, err
	}
	g := &density{Kind: "density", cloud: newCloud(in, z), Radius: minRadius}
	if !g.prepare() {
		return nil, errTooLarge
	}
	n := g.len()
	spacings := make([]float32, 0, min(n, 512))
	p := probe{skip: 1}
	for k := range cap(spacings) {
		if d := p.nearest(g.root, g.point(k*n/cap(spacings)), far); d < far {
			spacings = append(spacings, d)
		}
	}
	if len(spacings) > 0 {
		slices.Sort(spacings)
		g.Radius = max(minRadius, math.Sqrt(float64(spacings[len(spacings)*95/100])))
	}
	return g, nil
}

type density struct {
	Kind string `json:"kind"`
	cloud
	Radius float64 `json:"radius"`
}

func (g *density) prepare() bool {
	leaf := maxLeaf
	if len(g.Points) > maxLeaf*len(g.In) {
		leaf = 128
	}
	return g.Radius >= minRadius && g.index(leaf)
}

func (g *density) Penalty(dst []float64, x [][]float64) {
	var buf [stackInputs]float32
	p := probe{enough: float32(g.Radius * g.Radius)}
	for i := range dst {
		q, ok := g.query(buf[:0], x, i)
		if !ok {
			dst[i] = math.NaN()
		} else if d := p.nearest(g.root, q, math.MaxFloat32); d > p.enough {
			dst[i] = penalty(math.Sqrt(float64(d)) / g.Radius)
		} else {
			dst[i] = 0
		}
	}
}

func (g *density) Outside(point []float64) bool {
	var buf [stackInputs][]float64
	x := buf[:0]
	for j := range point {
		x = append(x, point[j:j+1])
	}
	var got [1]float64
	g.Penalty(got[:], x)
	return g.In.departs(point) || got[0] > penalty(outsideRatio)
}
