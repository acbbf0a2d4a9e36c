package approx

import (
	"cmp"
	"math"
	"slices"
)

// A cloud is a set of standardised points that can be searched by distance: a
// k-d tree whose leaves are large, as the vector kernel scans a hundred points in
// the time of a few branches.
type cloud struct {
	In     frame     `json:"inputs"`
	Points []float32 `json:"points"` // one point after another

	gains []float64
	root  *node
}

type node struct {
	lo, hi      []float32 // the bounding box
	left, right *node
	blocks      []block // a leaf's points
	ids         []int32
}

const (
	maxLeaf = 512
	// far pads the last block, and bounds a query so that its squares stay finite.
	far = 1e17
)

func newCloud(in frame, z [][]float64) cloud {
	points := make([]float32, len(z)*rows(z))
	for j, column := range z {
		for i, v := range column {
			points[i*len(z)+j] = float32(v)
		}
	}
	return cloud{In: in, Points: points}
}

func (c *cloud) Inputs() int { return len(c.In) }

func (c *cloud) len() int { return len(c.Points) / len(c.In) }

func (c *cloud) point(i int) []float32 { return c.Points[i*len(c.In):][:len(c.In)] }

// index checks the cloud and builds its tree, with at most leaf points in a leaf.
func (c *cloud) index(leaf int) bool {
	if !c.In.valid() || len(c.Points) == 0 || len(c.Points)%len(c.In) != 0 ||
		slices.ContainsFunc(c.Points, func(v float32) bool { return !(-1e9 < v && v < 1e9) }) {
		return false
	}
	c.gains = make([]float64, len(c.In))
	for j, s := range c.In {
		c.gains[j] = s.gain()
	}
	ids := make([]int32, c.len())
	for i := range ids {
		ids[i] = int32(i)
	}
	c.root = c.build(ids, leaf)
	return true
}

func (c *cloud) build(ids []int32, leaf int) *node {
	d := len(c.In)
	n := &node{lo: slices.Clone(c.point(int(ids[0]))), hi: slices.Clone(c.point(int(ids[0])))}
	for _, id := range ids {
		for j, v := range c.point(int(id)) {
			if v < n.lo[j] {
				n.lo[j] = v
			} else if v > n.hi[j] {
				n.hi[j] = v
			}
		}
	}
	if len(ids) > leaf {
		axis := 0
		for j := range d {
			if n.hi[j]-n.lo[j] > n.hi[axis]-n.lo[axis] {
				axis = j
			}
		}
		slices.SortFunc(ids, func(a, b int32) int { return cmp.Compare(c.Points[int(a)*d+axis], c.Points[int(b)*d+axis]) })
		half := roundUp(len(ids)/2, blockSize)
		n.left, n.right = c.build(ids[:half], leaf), c.build(ids[half:], leaf)
		return n
	}
	size := roundUp(len(ids), blockSize)
	n.ids, n.blocks = ids, make([]block, size/blockSize*d)
	for i, id := range ids {
		for j, v := range c.point(int(id)) {
			n.blocks[i/blockSize*d+j][i%blockSize] = v
		}
	}
	for i := len(ids); i < size; i++ {
		n.blocks[i/blockSize*d][i%blockSize] = 100 * far
	}
	return n
}

// query appends point i of x to buf in standard units. It reports false for NaN.
func (c *cloud) query(buf []float32, x [][]float64, i int) ([]float32, bool) {
	for j, gain := range c.gains {
		v := (x[j][i] - c.In[j].Mean) * gain
		if !(math.Abs(v) < far/100) {
			if math.IsNaN(v) {
				return nil, false
			}
			v = math.Copysign(far/100, v)
		}
		buf = append(buf, float32(v))
	}
	return buf, true
}

// gap is the squared distance from q to the node's box.
func (n *node) gap(q []float32) (sum float32) {
	lo, hi := n.lo[:len(q)], n.hi[:len(q)]
	for j, v := range q {
		// Floats are ordered as their bits from zero up, and integers compare with no branch.
		e := math.Float32frombits(uint32(max(0, int32(math.Float32bits(lo[j]-v)), int32(math.Float32bits(v-hi[j])))))
		sum += e * e
	}
	return sum
}

// children returns the nearer child first, each with its gap.
func (n *node) children(q []float32) (a, b *node, gapA, gapB float32) {
	gapA, gapB = n.left.gap(q), n.right.gap(q)
	if gapB < gapA {
		return n.right, n.left, gapB, gapA
	}
	return n.left, n.right, gapA, gapB
}

// A probe looks for the least squared distance to a cloud.
type probe struct {
	enough  float32 // any distance up to this ends the search
	skip    uint32  // 1 passes over points that equal the query
	scratch [maxLeaf]float32
}

// nearest returns the least squared distance under n, if it is below best.
func (p *probe) nearest(n *node, q []float32, best float32) float32 {
	if n.left == nil {
		if d := distances(p.scratch[:], n.blocks, q, p.skip); d < best && (d > 0 || p.skip == 0) {
			return d
		}
		return best
	}
	a, b, gapA, gapB := n.children(q)
	if gapA < best {
		best = p.nearest(a, q, best)
	}
	if gapB < best && best > p.enough {
		best = p.nearest(b, q, best)
	}
	return best
}
