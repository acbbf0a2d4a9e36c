package ddp

import (
	"math"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// simulate sets one trial for each length: the run from a state that takes that share of the backups'
// step, under the path's feedback. A length of 0 needs no backups. A run that fails has no finite cost.
func (o *Optimiser) simulate(p *Path, state []float64, lengths []float64) {
	m, trials := o.m, o.trials[:len(lengths)]
	b := o.lanes(len(trials), p, 0)
	fill(b.X, state, b.N)
	for lane := range trials {
		trials[lane].resize(p)
		if m.FreeTime() && lengths[lane] != 0 {
			step := &b.X[len(b.X)-1][lane]
			*step = num.Clamp(*step+lengths[lane]*o.backups.Stages[0].Z[0]*(m.MaxStep-m.Step), m.Step, m.MaxStep)
		}
		b.X.Lane(lane, trials[lane].States)
	}
	for k := range p.Stages() {
		b = o.lanes(b.N, p, k)
		for lane, length := range lengths {
			o.steer(p, k, length, b, lane)
		}
		o.stepper.Probe(b, false)
		worth := o.worth(b.Stage)
		for lane := range trials {
			t := &trials[lane]
			t.Costs[k] = worth * b.Reward[lane]
			t.Excess = max(t.Excess, o.readSlacks(lane, at(t.Slacks, k, len(o.owners))))
			b.U.Lane(lane, at(t.Controls, k, len(b.U)))
			b.Next.Lane(lane, at(t.States, k+1, len(b.X)))
			if !b.Valid[lane] {
				// The lane goes on along the path, so that it wastes no integration steps.
				t.Costs[k] = math.NaN()
				b.Next.SetLane(lane, at(p.States, k+1, len(b.X)))
			}
		}
		b.X, b.Next = b.Next, b.X
	}
	o.ends = num.Resize(o.ends, b.N)
	o.end(p.First+p.Stages(), b.X, o.ends)
	for lane := range trials {
		trials[lane].Costs[p.Stages()] = o.ends[lane]
		trials[lane].Cost = trials[lane].CostToGo(0)
	}
}

// Track returns one stage of a path as its feedback makes it from a state that is all but on it. Its
// cost is the path's from there on.
func (o *Optimiser) Track(p *Path, k int, state []float64) *Path {
	b := o.lanes(1, p, k)
	b.X.SetLane(0, state)
	o.steer(p, k, 0, b, 0)
	part := p.Part(k, k+1)
	b.U.Lane(0, part.Controls)
	part.Cost = p.CostToGo(k)
	return part
}

// steer sets one lane's controls at stage k.
func (o *Optimiser) steer(p *Path, k int, length float64, b *ndp.Probed, lane int) {
	b.U.SetLane(lane, at(p.Controls, k, len(b.U)))
	all := p.Gains
	if length != 0 {
		all = o.proposal.Gains
	}
	if all == nil {
		return
	}
	planned, n := at(p.States, k, len(b.X)), len(o.states)
	for v, j := range o.controls {
		gains, change := at(all, k*len(o.controls)+v, n), 0.0
		for s, i := range o.states {
			change += gains[s] * (b.X[i][lane] - planned[i])
		}
		if length != 0 {
			step := o.backups.Stages[1+k].Z
			change += length * step[o.width()+v]
			for s, gain := range gains {
				change -= length * gain * step[s]
			}
		}
		control := &o.m.Controls[j]
		if u := b.U[j][lane]; (u == control.Low || u == control.High) && math.Abs(change) < leastDeparture {
			continue
		}
		b.U[j][lane] = num.Clamp(b.U[j][lane]+change*(control.High-control.Low), control.Low, control.High)
	}
}

// readSlacks sets a stage's slacks from one lane of the batch, and returns the lane's greatest excess.
func (o *Optimiser) readSlacks(lane int, slacks []float64) (excess float64) {
	b := o.batch
	for r, c := range o.owners {
		slacks[r] = o.slack(b.Stage, c, o.slackColumn(r)[lane])
	}
	for c := range o.m.Constraints {
		excess = max(excess, o.excess(c, slacks[c]))
	}
	for w, c := range o.m.Watched {
		excess = max(excess, -o.slack(b.Stage, c, b.Least[w][lane]))
	}
	return excess
}

// resize makes p ready to hold a run like another.
func (p *Path) resize(like *Path) {
	p.States, p.Controls = num.Resize(p.States, len(like.States)), num.Resize(p.Controls, len(like.Controls))
	p.Costs, p.Slacks = num.Resize(p.Costs, len(like.Costs)), num.Resize(p.Slacks, len(like.Slacks))
	p.Excess = 0
}

// take makes a trial's run the path's own.
func (p *Path) take(trial *Path) {
	copy(p.States, trial.States)
	copy(p.Controls, trial.Controls)
	copy(p.Costs, trial.Costs)
	copy(p.Slacks, trial.Slacks)
	p.Cost, p.Excess = trial.Cost, trial.Excess
}
