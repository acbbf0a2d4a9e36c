package play

import (
	"fmt"
	"os"
	"sync"
)

// A watchlist is the files that one load and run have read or looked for, each as it was just before.
type watchlist struct {
	mu     sync.Mutex
	stamps map[string]string
}

func (w *watchlist) add(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, ok := w.stamps[path]; !ok {
		w.stamps[path] = stamp(path)
	}
}

func (w *watchlist) changed() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for path, before := range w.stamps {
		if stamp(path) != before {
			return true
		}
	}
	return false
}

func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode())
}
