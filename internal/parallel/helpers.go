package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Waking a core takes up to a tenth of a millisecond, and a solver starts a loop about every
// millisecond. So a goroutine that has helped with one loop stays awake briefly for the next.

// patience is how often a goroutine yields before it stops waiting: about 0.2 ms.
const patience = 1500

// poll waits briefly for a condition, and lets other goroutines run meanwhile.
func poll(ready func() bool) bool {
	for range patience {
		if ready() {
			return true
		}
		runtime.Gosched()
	}
	return false
}

type task struct {
	loop   *loop
	worker int
}

type helper struct{ next atomic.Pointer[task] }

var awake struct {
	sync.Mutex
	helpers []*helper
}

// enlist gives a task to a helper that is awake, or to a new one.
func enlist(t *task) {
	awake.Lock()
	defer awake.Unlock()
	if last := len(awake.helpers) - 1; last >= 0 {
		awake.helpers[last].next.Store(t)
		awake.helpers = awake.helpers[:last]
		return
	}
	go new(helper).serve(t)
}

func (h *helper) serve(t *task) {
	for ; t != nil; t = h.next.Swap(nil) {
		t.loop.work(t.worker)
		awake.Lock()
		awake.helpers = append(awake.helpers, h)
		awake.Unlock()
		if !poll(func() bool { return h.next.Load() != nil }) {
			// Once off the list it gets no task, so the loop's last look is final.
			awake.Lock()
			awake.helpers = slices.DeleteFunc(awake.helpers, func(other *helper) bool { return other == h })
			awake.Unlock()
		}
	}
}
