//go:build !amd64 || purego

package approx

func forward(dst []float64, x [][]float64, groups []record, offset float64) {
	forwardGo(dst, x, groups, offset)
}

func hidden(design, slopes, z, weights, root []float64, stride, inputs, units int) {
	hiddenGo(design, slopes, z, weights, root, stride, inputs, units)
}

func jacobian(rows, design, slopes, out []float64, n, rowStride, stride, inputs, tail int) {
	jacobianGo(rows, design, slopes, out, n, rowStride, stride, inputs, tail)
}

func strip(c, a, b []float64, n, width, stride int, alpha float64) {
	stripGo(c, a, b, n, width, stride, alpha)
}

func distances(dst []float32, blocks []block, q []float32, skip uint32) float32 {
	return distancesGo(dst, blocks, q, skip)
}
