package approx

import (
	"math"
	"slices"
)

// Density judges a point by its standardised distance to the nearest sample,
// against the distance within which 95% of the samples have a neighbour. Unlike
// [Hull], it follows curved clouds and notices holes.
//
// Of more than 512 samples it keeps 512, and those that they leave uncovered, so
// that judging a point stays cheap in any number of dimensions.
type Density struct{}

const (
	// minRadius keeps the penalty from rising too steeply around samples that nearly coincide.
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
	all := newCloud(in, z)
	g := &density{Kind: "density", cloud: cloud{In: in}, Radius: minRadius}
	n, kept := all.len(), min(all.len(), maxLeaf)
	g.Points = make([]float32, 0, kept*len(in))
	for k := range kept {
		g.Points = append(g.Points, all.point(k*n/kept)...)
	}
	if !g.prepare() {
		return nil, errTooLarge
	}
	g.Radius = max(minRadius, g.spacing())
	if kept == n {
		return g, nil
	}
	p := probe{enough: float32(g.Radius * g.Radius)}
	for i := range n {
		if p.nearest(g.root, all.point(i), far) > p.enough {
			g.Points = append(g.Points, all.point(i)...)
		}
	}
	return fitted[Guard](g)
}

// spacing is the distance within which 95% of the points have a different one.
func (c *cloud) spacing() float64 {
	squares := make([]float32, 0, c.len())
	p := probe{skip: 1}
	for i := range c.len() {
		if d := p.nearest(c.root, c.point(i), far); d < far {
			squares = append(squares, d)
		}
	}
	if len(squares) == 0 {
		return 0
	}
	slices.Sort(squares)
	return math.Sqrt(float64(squares[len(squares)*95/100]))
}

type density struct {
	Kind string `json:"kind"`
	cloud
	Radius float64 `json:"radius"`
}

func (g *density) prepare() bool {
	return g.Radius >= minRadius && g.index(maxLeaf)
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
