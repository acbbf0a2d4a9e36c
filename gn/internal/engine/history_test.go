package engine

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gnrun/internal/expr"
)

// Histories branch as tokens split, and are read at any moment.
func TestHistoriesMatchSlices(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, remember := range []int{0, 1, 32, 33, 200, 1 << 20} {
		histories, plain := []*history{nil}, [][]expr.Value{nil}
		for i := range 1500 {
			k, v := max(len(plain)-1-r.IntN(2), 0), expr.Number(float64(i))
			h, all := histories[k].extend(v, remember), append(slices.Clone(plain[k]), v)
			histories, plain = append(histories, h), append(plain, all)
			if len(all) > remember {
				all = slices.Concat(all[:1], all[len(all)-remember:])
			}
			if r.IntN(20) == 0 && !h.values(remember).Equal(expr.List(all...)) {
				t.Fatalf("remembering %d: got %v, want %v", remember, h.values(remember), all)
			}
		}
	}
}
