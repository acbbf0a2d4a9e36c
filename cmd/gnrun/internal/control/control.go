// Package control answers a stream of measured states with a policy's controls.
package control

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
	"gnrun/internal/infile"
	"gnrun/ndp"
)

// A Session is one stream of states, in CSV or JSON lines. Each row gets one
// answer in the same format, even a faulty row, so that a program on the other
// end of a pipe never waits in vain.
type Session struct {
	Policy ndp.Controller
	Screen *ndp.Screen // of the policy's problem
	Name   string      // of the input, for messages
	In     io.Reader
	Out    io.Writer
	Notes  io.Writer // faults and notices
	Typed  bool      // a person types the rows, and types a faulty one again

	problem  *ndp.Problem
	plant    ndp.Controller // the policy, with what it has learned from the rows of this run
	last     history
	next     int            // the stage of a row that gives none
	counting bool           // the current row gives none
	lost     bool           // next is in doubt: a faulty row may or may not have used up a stage
	noticed  map[string]int // how often each notice applied
}

// A format reads rows and writes answers.
type format interface {
	// read returns the next row, or io.EOF. After a rowFault it can go on.
	read() (row, error)
	write(answer)
}

// A row is one measurement.
type row interface {
	has(name string) bool
	// value returns the cell of a variable, or expr.Missing.
	value(name string) (expr.Value, error)
	// text returns the cell as it was written.
	text(name string) string
	pos() diag.Pos
}

type rowFault struct{ error }

func (f rowFault) Unwrap() error { return f.error }

type answer struct {
	stage int // -1 if unknown
	ndp.Decision
	fault error
}

// maxNotices is how many rows get a notice of each kind. The answers mark them all.
const maxNotices = 5

// Run answers rows until the input ends, and returns how many were faulty.
func (s *Session) Run(ctx context.Context) (faults int, err error) {
	s.problem, s.noticed = s.Policy.Problem(), map[string]int{}
	s.plant = ndp.Begin(s.Policy)
	out := bufio.NewWriter(s.Out)
	defer func() { err = errors.Join(err, out.Flush()) }()
	f, err := s.open(bufio.NewReader(infile.Decode(flushing{ctx, s.In, out})), out)
	for err == nil {
		var r row
		a := answer{stage: -1}
		r, err = f.read()
		if ctx.Err() != nil {
			break // the row may have been cut short
		}
		if err == nil {
			a = s.answer(r)
		} else if fault, ok := errors.AsType[rowFault](err); ok {
			a.fault, err = fault.error, nil
		} else {
			break
		}
		f.write(a)
		if a.fault != nil {
			faults++
			s.lost = !s.Typed
			fmt.Fprintln(s.Notes, a.fault)
		}
	}
	if err == io.EOF || ctx.Err() != nil {
		return faults, ctx.Err()
	}
	return faults, err
}

// flushing sends the answers so far whenever more input is needed. A waiting
// caller thus has each at once, while a file is answered in large writes.
type flushing struct {
	ctx context.Context
	in  io.Reader
	out *bufio.Writer
}

func (f flushing) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	// A read cannot be interrupted. So it runs in a goroutine, with its own buffer, and can be abandoned.
	var err error
	own, done := make([]byte, min(len(p), 4096)), make(chan int, 1)
	go func() {
		var n int
		n, err = f.in.Read(own)
		done <- n
	}()
	select {
	case n := <-done:
		return copy(p, own[:n]), err
	case <-f.ctx.Done():
		return 0, f.ctx.Err()
	}
}

// open chooses the format by the first visible character.
func (s *Session) open(in *bufio.Reader, out *bufio.Writer) (format, error) {
	for n := 1; ; n++ {
		head, err := in.Peek(n)
		switch {
		case err == io.EOF:
			return nil, diag.Errorf(diag.NewFile(s.Name, "").At(0, 0), "there are no states to answer").
				Remedy("give a header such as %s and a row for each measurement", Header(s.problem))
		case err != nil && err != bufio.ErrBufferFull:
			return nil, infile.Fault(s.Name, err)
		case head[len(head)-1] == '{' || head[len(head)-1] == '[':
			return newLines(s.problem, s.Name, in, out), nil
		case err != nil || !unicode.IsSpace(rune(head[n-1])):
			return newTable(s.problem, s.Name, in, out)
		}
	}
}

// Header returns the usual first line of a problem's measurements as CSV.
func Header(p *ndp.Problem) string {
	var names []string
	if p.Stages > 0 {
		names = append(names, "stage")
	}
	for _, s := range measured(p) {
		names = append(names, s.Name)
	}
	return strings.Join(names, ",")
}

func (s *Session) answer(r row) (a answer) {
	stage, err := s.stageOf(r)
	if err != nil {
		return answer{stage: -1, fault: err}
	}
	a.stage = stage
	state, err := s.stateOf(r, stage)
	if err != nil {
		return answer{stage: stage, fault: err}
	}
	if stage > 0 && stage == s.problem.Stages && !s.counting {
		s.notice(r, fmt.Sprintf("the run is over at stage %d, as stages count from 0; there are no controls", stage))
		return a
	}
	a.Decision, err = s.plant.Decide(stage, state)
	if err != nil {
		fault := diag.Errorf(r.pos(), "%v", err)
		if s.counting && stage == s.problem.Stages && stage > 0 {
			fault.Remedy("rows without a stage count up from 0; give each its stage, or start again for a new run")
		}
		return answer{stage: stage, fault: fault}
	}
	s.next, s.lost = stage+1, false
	keeps := a.Feasible
	why := s.Screen.Judge(stage, state, &a.Decision)
	if why != "" {
		s.notice(r, "not feasible: "+why+"; check the measurement")
	}
	if why != "" && a.Outside {
		s.plant = ndp.Begin(s.Policy) // a failed sensor must not correct the model
	}
	s.last = history{stage, state, a.Controls}
	if a.Outside {
		s.notice(r, "this state is outside what the policy learned from, so its controls may be poor")
	}
	if !keeps {
		s.notice(r, "no controls were found that keep the constraints from this state; these come nearest")
	}
	return a
}

func (s *Session) notice(r row, text string) {
	s.noticed[text]++
	if s.Typed || s.noticed[text] < maxNotices {
		fmt.Fprintf(s.Notes, "%v: %s\n", r.pos(), text)
	} else if s.noticed[text] == maxNotices {
		fmt.Fprintf(s.Notes, "%v: %s (not repeated for later rows)\n", r.pos(), text)
	}
}

func number(r row, name string) (float64, error) {
	v, err := r.value(name)
	if x, ok := v.Number(); ok || err != nil {
		return x, err
	}
	if r.text(name) == "" {
		return 0, diag.Errorf(r.pos(), "this row has no value for %s", name)
	}
	return 0, diag.Errorf(r.pos(), "got %s for %s, want a number", v.Short(), name).Remedy("write it like 1234.5, with no unit")
}

func measure(r row, s *ndp.State) (float64, error) {
	text := r.text(s.Name)
	if len(s.Labels) == 0 || text == "" {
		return number(r, s.Name)
	}
	i := slices.Index(s.Labels, text)
	if i < 0 {
		alike := func(label string) bool { return strings.EqualFold(label, text) }
		i = slices.IndexFunc(s.Labels, alike)
		if i < 0 || slices.ContainsFunc(s.Labels[i+1:], alike) {
			return 0, diag.Errorf(r.pos(), "%q is not a value of %s", text, s.Name).Remedy("%s", diag.Suggest(text, s.Labels))
		}
	}
	return s.Values[i], nil
}
