package play

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"gnrun/gn"
	"gnrun/gn/explain"
	"gnrun/viz/player"
)

// A Source is the net that Serve shows.
type Source struct {
	// Load reads the net afresh. It names the files to watch even when it fails.
	Load     func() (program *gn.Program, files []string, err error)
	Options  gn.RunOptions // without Observe and Ask
	From, To int64         // the steps to show, as for player.NewRecorder
}

// A state is all that the page shows. The page's live.js reads it.
type state struct {
	Revision string  `json:"revision"`
	Running  bool    `json:"running"`
	Trace    string  `json:"trace"`
	Error    string  `json:"error"`
	Question string  `json:"question"`
	Step     int64   `json:"step"`
	Answered []int64 `json:"answered"`

	key questionKey
}

// A live keeps the state in step with the files and the answers.
type live struct {
	source   Source
	answered chan struct{}

	mu      sync.Mutex
	answers answers
	state   state
	changed chan struct{} // closed when the state is replaced
}

func newLive(source Source) *live {
	return &live{
		source: source, answered: make(chan struct{}, 1), answers: answers{},
		state: state{Revision: rand.Text(), Running: true}, changed: make(chan struct{}),
	}
}

// pollEvery is how often files are looked at. Polling is not misled by an editor that saves by
// renaming, and needs nothing of the system.
const pollEvery = 150 * time.Millisecond

// watch runs the net, and again after each change. A change abandons the run under way.
func (l *live) watch(ctx context.Context) {
	var watched []string
	for ctx.Err() == nil {
		// The stamps come before the reading, so that a save during it is not missed.
		stamps := stampsOf(watched)
		program, files, err := l.source.Load()
		// A net that fails to load may not name all its files, so files seen earlier stay watched.
		// If there are new ones, load again with their stamps taken first.
		watched = slices.Compact(slices.Sorted(slices.Values(append(watched, files...))))
		if len(watched) > len(stamps) {
			continue
		}
		runCtx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { l.rerun(runCtx, program, err) })
		l.awaitChange(ctx, watched, stamps)
		cancel()
		running.Wait()
	}
}

func stampsOf(files []string) map[string]string {
	stamps := map[string]string{}
	for _, file := range files {
		stamps[file] = ""
		if info, err := os.Stat(file); err == nil {
			stamps[file] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamps
}

func (l *live) awaitChange(ctx context.Context, files []string, stamps map[string]string) {
	for maps.Equal(stamps, stampsOf(files)) {
		select {
		case <-ctx.Done():
			return
		case <-l.answered:
			return
		case <-time.After(pollEvery):
		}
	}
}

func (l *live) rerun(ctx context.Context, program *gn.Program, err error) {
	l.mu.Lock()
	l.publish(state{Running: true})
	given := maps.Clone(l.answers)
	l.mu.Unlock()

	var next state
	if err == nil {
		next, err = l.play(ctx, program, given)
	}
	if err != nil {
		next = state{Error: err.Error()}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if ctx.Err() == nil {
		l.publish(next)
	}
}

var errUnanswered = errors.New("a question waits for an answer")

// play runs until the end, the first question with no answer, or the last step that the page can hold.
func (l *live) play(ctx context.Context, program *gn.Program, given answers) (next state, err error) {
	recorder, err := player.NewRecorder(program, l.source.From, l.source.To)
	if err != nil {
		return next, err
	}
	used := answers{}
	options := l.source.Options
	options.Observe = recorder.Observe
	options.Ask = func(q gn.Question) (bool, error) {
		truth, known := given[keyOf(q)]
		if !known {
			next.Question, next.Step, next.key = explain.Question(q), q.Step, keyOf(q)
			return false, errUnanswered
		}
		used[keyOf(q)] = truth
		return truth, nil
	}
	run, err := program.Start(options)
	if err != nil {
		return next, err
	}
	more := true
	for more && err == nil && !recorder.Done() {
		more, err = run.Step(ctx)
	}
	var result *gn.Result
	switch {
	case ctx.Err() != nil:
		return next, ctx.Err()
	case next.Question != "":
		err = nil
	case err == nil && !more:
		result, err = run.Result()
	}
	next.Answered = used.steps()
	next.Trace, err = recorder.Trace(result, err)
	return next, err
}

// publish replaces the state. The caller holds the lock.
func (l *live) publish(next state) {
	next.Revision = rand.Text()
	if next.Answered == nil {
		next.Answered = []int64{}
	}
	l.state = next
	close(l.changed)
	l.changed = make(chan struct{})
}

// await returns the state once its revision is not the one seen.
func (l *live) await(ctx context.Context, seen string) state {
	for {
		l.mu.Lock()
		current, changed := l.state, l.changed
		l.mu.Unlock()
		if current.Revision != seen {
			return current
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return current
		}
	}
}

func (l *live) answer(r reply) bool {
	return l.amend(r, func() {
		if l.state.Question != "" {
			l.answers.forget(l.state.Step + 1) // left from before the file was edited
			l.answers[l.state.key] = r.Truth
		}
	})
}

func (l *live) forget(r reply) bool { return l.amend(r, func() { l.answers.forget(r.Step) }) }

// amend changes the answers, unless the reply is to an earlier state, as a second click would be.
func (l *live) amend(r reply, change func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.Revision != l.state.Revision {
		return false
	}
	change()
	l.publish(state{Running: true})
	select {
	case l.answered <- struct{}{}:
	default:
	}
	return true
}
