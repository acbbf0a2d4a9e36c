//go:build !amd64 || purego

package approx

func distances(dst []float32, blocks []block, q []float32, skip uint32) float32 {
	return distancesGo(dst, blocks, q, skip)
}
