package play

import (
	"context"
	"errors"
	"sync"
	"time"

	"gnrun/gn"
	"gnrun/gn/explain"
	"gnrun/viz/player"
)

// progressEvery is how often the page hears of a run that is under way.
const progressEvery = 300 * time.Millisecond

var errUnanswered = errors.New("a question waits for an answer")

// A liveRun is one run for the page. It can be looked at while a step takes long.
type liveRun struct {
	source    Source
	given     map[topic]bool
	interview *interview

	mu       sync.Mutex
	recorder *player.Recorder
	recorded int64 // the last step in the recorder, or -1
	reached  int64
}

// play runs until the end, the first question with no answer, or the last step that the page can hold.
// Until then it passes states with the steps so far to show.
func play(ctx context.Context, source Source, program *gn.Program, given map[topic]bool, show func(state)) (state, error) {
	recorder, err := player.NewRecorder(program, source.From, source.To)
	if err != nil {
		return state{}, err
	}
	r := &liveRun{source: source, given: given, interview: newInterview(program.Net()), recorder: recorder, recorded: -1}
	var reporting sync.WaitGroup
	underWay, finished := context.WithCancel(ctx)
	reporting.Go(func() { r.report(underWay, show) })
	next, result, err := r.run(ctx, program)
	finished()
	reporting.Wait()
	if ctx.Err() != nil {
		return next, ctx.Err()
	}
	if err != nil {
		next.Failure = err.Error()
	}
	next.Trace, err = recorder.Trace(result, err)
	if err != nil && next.Failure != "" {
		err = errors.New(next.Failure)
	}
	return next, err
}

func (r *liveRun) run(ctx context.Context, program *gn.Program) (next state, result *gn.Result, err error) {
	next.used = map[topic]int64{}
	options := r.source.Options
	options.Observe = r.observe
	options.Progress = func(p gn.Progress) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.reached = p.Step
	}
	options.Ask = func(q gn.Question) (bool, error) {
		t := r.interview.topicOf(q)
		truth, known := r.given[t]
		if !known {
			next.Question, next.Step, next.topic = explain.Question(q), q.Step, t
			return false, errUnanswered
		}
		next.used[t] = q.Step
		return truth, nil
	}
	run, err := program.Start(options)
	more := true
	for more && err == nil && !r.recorder.Done() {
		more, err = run.Step(ctx)
	}
	switch {
	case next.Question != "":
		err = nil
	case err == nil && !more && ctx.Err() == nil:
		result, err = run.Result()
	}
	return next, result, err
}

func (r *liveRun) observe(s *gn.Step) error {
	r.interview.observe(s)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reached = s.Step
	if s.Step >= r.source.From {
		r.recorded = s.Step
	}
	return r.recorder.Observe(s)
}

// report shows the progress until ctx ends. Making a trace holds up the run, so the wait for the
// next one doubles each time.
func (r *liveRun) report(ctx context.Context, show func(state)) {
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	soFar := state{Running: true, Holds: -1}
	for tick, due := 1, 1; ; tick++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		r.mu.Lock()
		soFar.Step = r.reached
		if tick >= due && r.recorded > soFar.Holds {
			soFar.Trace, _ = r.recorder.Trace(nil, nil) // the last trace will report any fault
			soFar.Holds, due = r.recorded, 2*tick
		}
		r.mu.Unlock()
		show(soFar)
	}
}
