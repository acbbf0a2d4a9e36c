package parallel

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestPiecesCoverTheRangeOnce(t *testing.T) {
	for _, threads := range []int{1, 2, 7} {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		for _, n := range []int{0, 1, 9, 10, 1001} {
			seen := make([]int, n)
			busy := make([]atomic.Bool, Workers())
			err := For(t.Context(), n, 10, func(worker, lo, hi int) {
				if busy[worker].Swap(true) || lo%10 != 0 {
					t.Errorf("worker %d is in use, or the piece %d..%d is misplaced", worker, lo, hi)
				}
				for i := lo; i < hi; i++ {
					seen[i]++
				}
				busy[worker].Store(false)
			})
			for i, times := range seen {
				if times != 1 || err != nil {
					t.Fatalf("%d threads: index %d of %d ran %d times, error %v", threads, i, n, times, err)
				}
			}
		}
	}
}

func TestCancelStopsTheLoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var ran atomic.Int64
	err := For(ctx, 10000, 1, func(_, _, _ int) { ran.Add(1); cancel() })
	if !errors.Is(err, context.Canceled) || ran.Load() > int64(Workers()) {
		t.Errorf("ran %d pieces, error %v", ran.Load(), err)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "piece 57" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = For(t.Context(), 100, 1, func(_, lo, _ int) {
		if lo == 57 {
			panic("piece 57")
		}
	})
}
