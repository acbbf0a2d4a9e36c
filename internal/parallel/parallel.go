// Package parallel spreads a loop over all cores without changing its result.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"
)

// Workers is the number of goroutines that For may use: the size for per-worker scratch space.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For calls body on [0, grain), [grain, 2·grain), … up to n. The pieces depend on n and grain
// alone, so sums kept per piece (lo/grain) are the same at any thread count. Calls that overlap
// in time get different values of worker, all below Workers().
//
// Once ctx is done no further piece starts, and For returns its error. A panic in body is raised
// again in the caller, after the running pieces have ended.
func For(ctx context.Context, n, grain int, body func(worker, lo, hi int)) error {
	grain = max(grain, 1)
	pieces := (n + grain - 1) / grain
	workers := min(Workers(), pieces)
	if workers <= 1 {
		for lo := 0; lo < n && ctx.Err() == nil; lo += grain {
			body(0, lo, min(lo+grain, n))
		}
		return ctx.Err()
	}
	l := &loop{ctx: ctx, n: n, grain: grain, body: body, done: make(chan struct{})}
	// Counting pieces, not goroutines, means that a short loop never waits for a core to wake.
	l.pending.Store(int64(pieces))
	for w := 1; w < workers; w++ {
		enlist(&task{l, w})
	}
	l.work(0)
	if !poll(func() bool { return l.pending.Load() == 0 }) {
		<-l.done
	}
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
	pending  atomic.Int64
	done     chan struct{}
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
	defer func() {
		if l.pending.Add(-1) == 0 {
			close(l.done)
		}
	}()
	defer func() {
		if cause := recover(); cause != nil {
			kept := cause
			l.panicked.CompareAndSwap(nil, &kept)
		}
	}()
	if l.panicked.Load() == nil && l.ctx.Err() == nil {
		l.body(worker, lo, min(lo+l.grain, l.n))
	}
}
