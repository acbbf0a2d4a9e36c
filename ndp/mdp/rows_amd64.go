//go:build !purego

package mdp

// prefetch starts to load the outcomes of some pairs, without waiting for any. The rows of a large
// model are far apart, and a loop that meets them one by one spends its time waiting for memory.
//
//go:noescape
func prefetch(pairs, row, next []int32, prob []float64)

// carryRows is carryPortably without its bounds checks, which Model.check has made once. So v
// must hold every state of a stage.
//
//go:noescape
func carryRows(out, reward []float64, ends, next []int32, prob, v []float64, discount float64)

func (b *block) carry(v, out []float64, discount float64) {
	carryRows(out[:len(b.Reward)], b.Reward, b.Row[1:], b.Next, b.Prob, v, discount)
}
