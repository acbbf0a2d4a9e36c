package search

import (
	"math"

	"gnrun/ndp/internal/num"
)

// A quadratic is a second-order function of the offset from a stencil's centre.
type quadratic struct {
	height  float64
	slope   []float64
	hessian []float64 // row after row
}

// stencilSize is the number of points that fix a quadratic in n controls: the centre, two along
// each axis, and one for each pair of axes.
func stencilSize(n int) int { return 1 + 2*n + n*(n-1)/2 }

// through makes p pass through a stencil's values. Its points lie near and far along each axis.
func (p *quadratic) through(values, near, far []float64) {
	n := len(near)
	p.height, p.slope, p.hessian = values[0], num.Resize(p.slope, n), num.Resize(p.hessian, n*n)
	pair := 1 + 2*n
	for i := range n {
		a, b := (values[1+2*i]-p.height)/near[i], (values[2+2*i]-p.height)/far[i]
		hessian := 2 * (a - b) / (near[i] - far[i])
		p.slope[i], p.hessian[i*n+i] = a-hessian*near[i]/2, hessian
		for j := range i {
			cross := (values[pair] - values[1+2*i] - values[1+2*j] + p.height) / (near[i] * near[j])
			p.hessian[i*n+j], p.hessian[j*n+i] = cross, cross
			pair++
		}
	}
}

func (p *quadratic) at(d []float64) float64 {
	v := p.height
	for i, di := range d {
		slope := p.slope[i]
		for j, dj := range d {
			slope += p.hessian[i*len(d)+j] * dj / 2
		}
		v += slope * di
	}
	return v
}

// climb sets d to the top of p within a box around 0, one axis at a time.
func (p *quadratic) climb(d, low, high []float64) {
	n := len(d)
	clear(d)
	for range 1 + 12*(n-1) {
		moved := false
		for i := range d {
			slope, hessian := p.slope[i], p.hessian[i*n+i]
			for j, dj := range d {
				if j != i {
					slope += p.hessian[i*n+j] * dj
				}
			}
			top := d[i]
			if rise := slope + hessian*(low[i]+high[i])/2; hessian < 0 {
				top = num.Clamp(-slope/hessian, low[i], high[i])
			} else if rise > 0 {
				top = high[i]
			} else if rise < 0 || hessian > 0 {
				top = low[i]
			}
			moved = moved || math.Abs(top-d[i]) > 1e-4*(high[i]-low[i])
			d[i] = top
		}
		if !moved {
			return
		}
	}
}

// A localProblem is to maximise a quadratic in a box, paying a price for each unit by which
// other quadratics, the slacks, fall below 0.
type localProblem struct {
	gain      quadratic
	slacks    []quadratic
	prices    []float64
	low, high []float64

	lagrangian   quadratic
	multipliers  []float64
	short, spare []float64
}

// solve sets d to the best offset. It finds each constraint's multiplier in turn.
func (l *localProblem) solve(d []float64) {
	l.gain.climb(d, l.low, l.high)
	l.multipliers = num.Resize(l.multipliers, len(l.slacks))
	clear(l.multipliers)
	for range 4 * len(l.slacks) {
		worst, most := -1, 0.0
		for c := range l.slacks {
			if cost := -l.slacks[c].at(d) * l.prices[c]; cost > most && l.multipliers[c] < l.prices[c] {
				worst, most = c, cost
			}
		}
		if worst < 0 {
			return
		}
		l.meet(worst, d)
	}
}

// meet raises one multiplier until its constraint holds at d, or its price is reached.
func (l *localProblem) meet(c int, d []float64) {
	slack := &l.slacks[c]
	l.short, l.spare = append(l.short[:0], d...), num.Resize(l.spare, len(d))
	low, high := max(l.multipliers[c], 1e-10*l.prices[c]), l.prices[c]
	l.respond(c, high, l.spare)
	if slack.at(l.spare) < 0 {
		copy(d, l.spare)
		return
	}
	for range 10 {
		middle := math.Sqrt(low * high)
		l.respond(c, middle, d)
		if slack.at(d) < 0 {
			low = middle
			copy(l.short, d)
		} else {
			high = middle
			copy(l.spare, d)
		}
	}
	l.multipliers[c] = low
	// The response may jump, so the bound is sought on the line between the two sides.
	between := func(share float64) float64 {
		for i := range d {
			d[i] = l.short[i] + share*(l.spare[i]-l.short[i])
		}
		return slack.at(d)
	}
	low, high = 0, 1
	for range 20 {
		if middle := (low + high) / 2; between(middle) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	between(high)
}

// respond sets one multiplier, and d to the top of the Lagrangian.
func (l *localProblem) respond(c int, multiplier float64, d []float64) {
	l.multipliers[c] = multiplier
	p := &l.lagrangian
	p.slope, p.hessian = append(p.slope[:0], l.gain.slope...), append(p.hessian[:0], l.gain.hessian...)
	for c, multiplier := range l.multipliers {
		for i, v := range l.slacks[c].slope {
			p.slope[i] += multiplier * v
		}
		for i, v := range l.slacks[c].hessian {
			p.hessian[i] += multiplier * v
		}
	}
	p.climb(d, l.low, l.high)
}
