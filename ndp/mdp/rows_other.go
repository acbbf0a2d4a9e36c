//go:build !amd64 || purego

package mdp

func prefetch(pairs, row, next []int32, prob []float64) {}

func (b *block) carry(v, out []float64, discount float64) { b.carryPortably(v, out, discount) }
