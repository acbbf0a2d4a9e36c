//go:build !purego

package approx

import "gnrun/internal/vec"

// tanhConstants holds each constant once per lane, for use as a memory operand.
//
//lint:ignore U1000 the assembly reads it
var tanhConstants = func() (table [11][4]float64) {
	for i, c := range []float64{tanhLimit, -tanhLimit, tanhP0, tanhP1, tanhP2, tanhP3, tanhQ1, tanhQ2, tanhQ3, tanhQ4, 1} {
		table[i] = [4]float64{c, c, c, c}
	}
	return table
}()

func init() {
	if vec.Accelerated {
		forward, hidden, jacobian, strip = forwardAVX2, hiddenAVX2, jacobianAVX2, stripAVX2
	}
}

//go:noescape
func forwardAVX2(dst []float64, x [][]float64, groups []record, offset float64)

//go:noescape
func hiddenAVX2(design, slopes, z, weights, root []float64, stride, inputs, units int)

//go:noescape
func jacobianAVX2(rows, design, slopes, out []float64, n, rowStride, stride, inputs, tail int)

//go:noescape
func stripAVX2(c, a, b []float64, n, width, stride int, alpha float64)

func distances(dst []float32, blocks []block, q []float32, skip uint32) float32 {
	if vec.Accelerated {
		return distancesAVX2(dst, blocks, q, skip)
	}
	return distancesGo(dst, blocks, q, skip)
}

//go:noescape
func distancesAVX2(dst []float32, blocks []block, q []float32, skip uint32) float32
