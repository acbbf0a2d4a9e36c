package approx

import "math"

// This file defines the inner loops in portable Go. kernels_amd64.s holds the
// same loops for AVX2 and FMA, which replace these where they can run. Only
// distances is called directly, so that its arguments can stay on the stack.
var forward, hidden, jacobian, strip = forwardGo, hiddenGo, jacobianGo, stripGo

// The activation is the [9/8] Padé approximant of tanh, held constant from where
// it reaches ±1. It is within 7e-6 of tanh and needs no exponential.
const (
	tanhLimit                      = 6.297
	tanhP0, tanhP1, tanhP2, tanhP3 = 34459425, 4729725, 135135, 990
	tanhQ1, tanhQ2, tanhQ3, tanhQ4 = 16216200, 945945, 13860, 45
)

func tanh(x float64) float64 {
	x = max(-tanhLimit, min(tanhLimit, x))
	s := x * x
	return x * ((((s+tanhP3)*s+tanhP2)*s+tanhP1)*s + tanhP0) /
		((((tanhQ4*s+tanhQ3)*s+tanhQ2)*s+tanhQ1)*s + tanhP0)
}

// A group of eight hidden units is packed as one record of biases and output
// weights, then a record for each input: its mean four times over, its skip
// weight and three zeros, and its weight in each unit.
type record [16]float64

// forwardGo sets dst to offset plus the output of the packed groups.
func forwardGo(dst []float64, x [][]float64, groups []record, offset float64) {
	for i := range dst {
		sum := offset
		for g := groups; len(g) > 0; g = g[1+len(x):] {
			a := [8]float64(g[0][:8])
			for j, column := range x {
				r := &g[1+j]
				v := column[i] - r[0]
				sum += v * r[4]
				for h := range a {
					a[h] += v * r[8+h]
				}
			}
			for h := range a {
				sum += tanh(a[h]) * g[0][8+h]
			}
		}
		dst[i] = sum
	}
}

// hiddenGo evaluates the hidden layer on an even number of rows of z, which are
// as wide as weights has rows; units is a multiple of 4. It writes the outputs
// times root[i] at the start of each row of design, and the slopes to slopes.
func hiddenGo(design, slopes, z, weights, root []float64, stride, inputs, units int) {
	for i, r := range root {
		for h := range units {
			var a float64
			for j, v := range z[i*inputs:][:inputs] {
				a += v * weights[j*units+h]
			}
			t := tanh(a)
			design[i*stride+h], slopes[i*units+h] = r*t, 1-t*t
		}
	}
}

// jacobianGo writes n rows: for each input, which follows the units in design,
// its product with slopes·out, and then the first tail numbers of design.
// Both len(out) and tail are multiples of 4.
func jacobianGo(rows, design, slopes, out []float64, n, rowStride, stride, inputs, tail int) {
	units := len(out)
	for i := range n {
		row, d := rows[i*rowStride:], design[i*stride:]
		for h, v := range out {
			g := v * slopes[i*units+h]
			for j, z := range d[units:][:inputs] {
				row[j*units+h] = g * z
			}
		}
		copy(row[inputs*units:], d[:tail])
	}
}

// stripGo adds alpha·aᵀb to four rows of c, where a and b have n > 0 rows, a has
// four columns, and b and c have width, a multiple of 8. All share one stride.
func stripGo(c, a, b []float64, n, width, stride int, alpha float64) {
	for j := 0; j < width; j += 2 {
		var s0, s1, s2, s3, t0, t1, t2, t3 float64
		for k := range n {
			u, v := a[k*stride:][:4], b[k*stride+j:][:2]
			s0, s1, s2, s3 = s0+u[0]*v[0], s1+u[1]*v[0], s2+u[2]*v[0], s3+u[3]*v[0]
			t0, t1, t2, t3 = t0+u[0]*v[1], t1+u[1]*v[1], t2+u[2]*v[1], t3+u[3]*v[1]
		}
		for r, sums := range [4][2]float64{{s0, t0}, {s1, t1}, {s2, t2}, {s3, t3}} {
			c[r*stride+j] += alpha * sums[0]
			c[r*stride+j+1] += alpha * sums[1]
		}
	}
}

// A block holds one coordinate of blockSize points.
type block [blockSize]float32

const blockSize = 32

// distancesGo writes the squared distance from q to each point of blocks, and
// returns the least; with skip 1 rather than 0, the least that is not zero.
// If there is no such distance it returns zero.
func distancesGo(dst []float32, blocks []block, q []float32, skip uint32) float32 {
	// Floats of one sign are ordered as their bits, and 0 − 1 wraps to the top.
	least := uint32(math.MaxUint32)
	for ; len(blocks) > 0; blocks, dst = blocks[len(q):], dst[blockSize:] {
		var sums block
		for j, v := range q {
			for i, p := range &blocks[j] {
				sums[i] += (p - v) * (p - v)
			}
		}
		for i, s := range &sums {
			dst[i], least = s, min(least, math.Float32bits(s)-skip)
		}
	}
	return math.Float32frombits(least + skip)
}
