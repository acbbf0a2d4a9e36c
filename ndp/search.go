package ndp

import "math"

// A search finds the greedy controls of many states at once, so that each of its few passes
// is one long batch for the stepper. The first pass tries a stencil around a guess, the discrete
// choices and a coarse scan. Later passes follow the top of the parabola through the latest
// stencil, until the parabola foretells what is found there.
type search struct {
	question
	guide  *Guide
	scan   int // points of the coarse scan
	passes int // the most, but for extraPasses

	climbers []climber
	numbers  []float64 // behind the climbers' slices
	local    localProblem
	values   []float64
	offset   []float64
	plain    parabola
}

// strict multiplies the prices of constraints in a search, so that no gain is worth a violation.
const strict = 1e4

// extraPasses are granted while a constraint is broken, or the centre impossible.
const extraPasses = 3

// trust is how many stencil widths a parabola is believed for.
const trust = 3

// A climber is the search's progress in one state.
type climber struct {
	best    []float64 // controls
	outcome outcome   // of best
	spread  []float64 // per control, the change that loses the guide's temperature; 0 if unknown

	centre    []float64
	width     []float64 // of the stencil, per continuous control
	near, far []float64
	next      move
	first     int     // this pass's first trial
	foretold  float64 // the merit expected at the centre
}

type move int

const (
	survey move = iota // try a stencil around the centre
	verify             // try the centre alone
	rest
)

func (o outcome) merit() float64 { return o.gain - o.penalty - strict*o.violation }

// tolerance is the gain that is not worth another pass.
func (s *search) tolerance() float64 { return s.guide.Temperature / 10 }

// begin prepares to search n states. The caller then sets each climber's centre to its guess.
func (w *workspace) begin(n int) []climber {
	s, m, free := &w.search, len(w.Model.Controls), len(w.continuous)
	s.climbers, s.numbers = resize(s.climbers, n), resize(s.numbers, n*3*(m+free))
	clear(s.numbers)
	numbers := s.numbers
	take := func(n int) []float64 {
		part := numbers[:n:n]
		numbers = numbers[n:]
		return part
	}
	for i := range s.climbers {
		c := &s.climbers[i]
		*c = climber{best: take(m), spread: take(m), centre: take(m), width: take(free), near: take(free), far: take(free)}
		c.outcome.gain, c.foretold = math.Inf(-1), math.Inf(-1)
		for a, j := range w.continuous {
			span := w.Model.Controls[j].High - w.Model.Controls[j].Low
			c.width[a] = clamp(s.guide.Spread[j], 1e-7*span, span/4)
		}
	}
	return s.climbers
}

// climb leaves the greedy controls in each climber's best.
func (w *workspace) climb() {
	s := &w.search
	for pass := 0; ; pass++ {
		w.trials.reset()
		for i := range s.climbers {
			c := &s.climbers[i]
			if c.next == rest {
				continue
			}
			c.first = len(w.trials.state)
			w.trials.add(i, c.centre)
			if c.next == survey {
				w.addStencil(i)
			}
			if pass == 0 {
				copy(c.best, c.centre)
				w.addScan(i, s.scan, s.guide.Low, s.guide.High)
			} else if !c.outcome.possible() {
				w.addScan(i, rescueScan, nil, nil)
			}
		}
		if len(w.trials.state) == 0 {
			return
		}
		w.lookahead(&s.question)
		for i := range s.climbers {
			if s.climbers[i].next != rest {
				w.advance(i, pass)
			}
		}
	}
}

// rescueScan is the size of the scan over all controls when none near the guess is possible.
const rescueScan = 64

func (w *workspace) addStencil(i int) {
	c := &w.search.climbers[i]
	for a, j := range w.continuous {
		control, h := &w.Model.Controls[j], c.width[a]
		switch {
		case c.centre[j]-h < control.Low:
			c.near[a], c.far[a] = h, 2*h
		case c.centre[j]+h > control.High:
			c.near[a], c.far[a] = -h, -2*h
		default:
			c.near[a], c.far[a] = h, -h
		}
		w.trials.add(i, c.centre)[j] += c.near[a]
		w.trials.add(i, c.centre)[j] += c.far[a]
	}
	for a, j := range w.continuous {
		for b, k := range w.continuous[:a] {
			u := w.trials.add(i, c.centre)
			u[j] += c.near[a]
			u[k] += c.near[b]
		}
	}
}

// addScan tries each discrete choice at the centre, and n points between low and high, or
// between the controls' bounds if those are nil.
func (w *workspace) addScan(i, n int, low, high []float64) {
	c := &w.search.climbers[i]
	for _, choice := range w.choices {
		u := w.trials.add(i, choice)
		for _, j := range w.continuous {
			u[j] = c.centre[j]
		}
	}
	if len(w.continuous) == 0 {
		return
	}
	for k := range n {
		u := w.trials.add(i, c.centre)
		if low == nil && w.choices != nil {
			copy(u, w.choices[k%len(w.choices)])
		}
		for a, j := range w.continuous {
			lo, hi := w.Model.Controls[j].Low, w.Model.Controls[j].High
			if low != nil {
				lo, hi = low[j], high[j]
			}
			u[j] = min(lo+scanShare(k, a)*(hi-lo), hi)
		}
	}
}

// scanShare is a coordinate of point k of a scan, which begins with two opposite corners.
func scanShare(k, coordinate int) float64 {
	if k < 2 {
		return float64(k)
	}
	return Halton(k-1, coordinate)
}

// advance reads one climber's trials and chooses its next move.
func (w *workspace) advance(i, pass int) {
	s, t, m := &w.search, &w.trials, len(w.Model.Controls)
	c := &s.climbers[i]
	before, winner := c.outcome.merit(), -1
	for trial := c.first; trial < len(t.state) && t.state[trial] == i; trial++ {
		if t.outcomes[trial].merit() > c.outcome.merit() {
			c.outcome, winner = t.outcomes[trial], trial
		}
	}
	if winner >= 0 {
		copy(c.best, t.controls[winner*m:])
	}
	left := s.passes - 1 - pass
	if c.outcome.violation > 0 || t.outcomes[c.first].violation > 0 || !t.outcomes[c.first].possible() {
		left += extraPasses
	}
	found, tolerance := t.outcomes[c.first].merit(), s.tolerance()
	switch {
	case !c.outcome.possible():
		if pass > 0 || len(w.continuous) == 0 {
			c.next = rest
		}
	case left <= 0 || len(w.continuous) == 0:
		c.next = rest
	case c.next == verify && math.Abs(found-c.foretold) <= tolerance:
		c.next = rest
	case c.next == verify || found < before-tolerance:
		c.retreat(1.0 / trust)
	case !w.follow(c, left):
		if winner >= c.first+stencilSize(len(w.continuous)) {
			c.retreat(1)
		} else {
			c.retreat(1.0 / trust)
		}
	}
	if left == 1 && c.next == survey {
		c.next = rest // no pass is left to try what a stencil would suggest
	}
}

// retreat plans a stencil around the best controls so far.
func (c *climber) retreat(narrowing float64) {
	copy(c.centre, c.best)
	for a := range c.width {
		c.width[a] *= narrowing
	}
	c.next = survey
}

// follow moves the centre to the top of the stencil's parabola. It reports false if there is
// no parabola, or if a trial has already done better than it promises.
func (w *workspace) follow(c *climber, left int) bool {
	s, l := &w.search, &w.search.local
	if !w.fitStencil(c) {
		return false
	}
	s.offset = resize(s.offset, len(w.continuous))
	l.solve(s.offset)
	foretold := l.gain.at(s.offset)
	for k, limit := range s.bellman.Limits {
		aim, least := w.room(limit)
		foretold -= l.prices[k] * max(0, least-aim-l.slacks[k].at(s.offset))
	}
	if foretold < c.outcome.merit()-s.tolerance() {
		return false
	}
	c.foretold, c.next = foretold, verify
	still := true
	for a, j := range w.continuous {
		control, d := &w.Model.Controls[j], s.offset[a]
		still = still && math.Abs(d) < 1e-6*c.width[a]
		c.centre[j] = clamp(c.centre[j]+d, control.Low, control.High)
		if math.Abs(d) >= 0.99*trust*c.width[a] && left > 1 {
			c.next, c.width[a] = survey, min(2*c.width[a], (control.High-control.Low)/4)
		}
	}
	if still {
		c.next = rest
	}
	return true
}

// fitStencil sets the search's local problem, and the climber's spread, from its latest stencil.
func (w *workspace) fitStencil(c *climber) bool {
	s, l, n := &w.search, &w.search.local, len(w.continuous)
	outcomes := w.trials.outcomes[c.first:][:stencilSize(n)]
	s.values = resize(s.values, len(outcomes))
	for k, o := range outcomes {
		if !o.possible() {
			return false
		}
		s.values[k] = o.gain
	}
	s.plain.through(s.values, c.near, c.far)
	for k, o := range outcomes {
		s.values[k] -= o.penalty
	}
	l.gain.through(s.values, c.near, c.far)

	limits := s.bellman.Limits
	l.slacks, l.prices = resize(l.slacks, len(limits)), resize(l.prices, len(limits))
	for i, limit := range limits {
		aim, _ := w.room(limit)
		for k := range outcomes {
			s.values[k] = w.trials.slack[(c.first+k)*len(limits)+i] - aim
		}
		l.slacks[i].through(s.values, c.near, c.far)
		l.prices[i] = strict * limit.Price
	}

	l.low, l.high = resize(l.low, n), resize(l.high, n)
	for a, j := range w.continuous {
		control := &w.Model.Controls[j]
		l.low[a] = max(control.Low-c.centre[j], -trust*c.width[a])
		l.high[a] = min(control.High-c.centre[j], trust*c.width[a])
		// Only against a bound does the slope count as a loss: elsewhere it is a way to gain.
		slope, bend := s.plain.slope[a], math.Abs(s.plain.bend[a*n+a])
		if atBound := c.near[a]*c.far[a] > 0; !atBound || slope*c.near[a] > 0 {
			slope = 0
		}
		loss := s.guide.Temperature
		c.spread[j] = 2 * loss / (math.Abs(slope) + math.Sqrt(slope*slope+2*bend*loss))
	}
	return true
}
