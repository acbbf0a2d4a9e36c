package parallel

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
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

func TestScratchSpaceSurvivesMoreThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	scratch := make([]int, Workers())
	runtime.GOMAXPROCS(len(scratch) + 8)
	_ = For(t.Context(), 200, 1, func(worker, _, _ int) {
		scratch[worker]++
		time.Sleep(100 * time.Microsecond) // so that every goroutine gets a piece
	})
	pieces := 0
	for _, n := range scratch {
		pieces += n
	}
	if pieces != 200 {
		t.Errorf("got %d pieces, want 200", pieces)
	}
}

// BenchmarkShortLoops alternates a serial part with a parallel one, each under a millisecond, as a
// solver does. It shows what waking the other cores costs.
func BenchmarkShortLoops(b *testing.B) {
	results := make([]float64, 16)
	work := func(_, piece, _ int) {
		x := 1.0
		for range 10_000 {
			x = math.Sqrt(x + 1)
		}
		results[piece] = x
	}
	for b.Loop() {
		work(0, 0, 0)
		_ = For(b.Context(), len(results), 1, work)
	}
}
