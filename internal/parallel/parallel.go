// Package parallel spreads a loop over all cores without changing its result.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers is the most goroutines that For uses: the size for per-worker scratch space. Unlike
// GOMAXPROCS, it never changes while the program runs.
func Workers() int { return max(runtime.NumCPU(), 16) }

// For calls body on [0, grain), [grain, 2·grain), … up to n. The pieces depend on n and grain
// alone, so sums kept per piece (lo/grain) are the same at any thread count. Calls that overlap
// in time get different values of worker, all below Workers().
//
// Once ctx is done no further piece starts, and For returns its error. A panic in body is raised
// again in the caller, after the running pieces have ended.
func For(ctx context.Context, n, grain int, body func(worker, lo, hi int)) error {
	grain = max(grain, 1)
	pieces := (n + grain - 1) / grain
	workers := min(runtime.GOMAXPROCS(0), Workers(), pieces)
	if workers <= 1 {
		for lo := 0; lo < n && ctx.Err() == nil; lo += grain {
			body(0, lo, min(lo+grain, n))
		}
		return ctx.Err()
	}
	l := &loop{ctx: ctx, n: n, grain: grain, body: body}
	// Counting pieces, not goroutines, means that a short loop never waits for a core to wake.
	l.pending.Add(pieces)
	for worker := 1; worker < workers; worker++ {
		go l.work(worker)
	}
	l.work(0)
	l.pending.Wait()
	if cause := l.panicked.Load(); cause != nil {
		panic(*cause)
	}
	return ctx.Err()
}

type loop struct {
	ctx      context.Context
	n, grain int
	body     func(worker, lo, hi int)
	claimed  atomic.Int64
	pending  sync.WaitGroup
	panicked atomic.Pointer[any]
}

func (l *loop) work(worker int) {
	for {
		lo := int(l.claimed.Add(1)-1) * l.grain
		if lo >= l.n {
			return
		}
		l.piece(worker, lo)
	}
}

func (l *loop) piece(worker, lo int) {
	defer l.pending.Done()
	defer func() {
		if cause := recover(); cause != nil {
			l.panicked.CompareAndSwap(nil, new(cause))
		}
	}()
	if l.panicked.Load() == nil && l.ctx.Err() == nil {
		l.body(worker, lo, min(lo+l.grain, l.n))
	}
}
