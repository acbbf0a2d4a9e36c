package ndp

// Columns holds many vectors side by side: c[i][lane] is variable i of one lane.
type Columns [][]float64

// NewColumns returns zeroed columns for the given number of variables and lanes.
func NewColumns(variables, lanes int) Columns {
	c := make(Columns, variables)
	all := make([]float64, variables*lanes)
	for i := range c {
		c[i] = all[i*lanes : (i+1)*lanes : (i+1)*lanes]
	}
	return c
}

// Lane copies one lane's vector into v, which it returns.
func (c Columns) Lane(lane int, v []float64) []float64 {
	for i := range c {
		v[i] = c[i][lane]
	}
	return v
}

// SetLane stores v as one lane's vector.
func (c Columns) SetLane(lane int, v []float64) {
	for i := range c {
		c[i][lane] = v[i]
	}
}

// CopyLane sets one lane to a lane of other columns.
func (c Columns) CopyLane(lane int, from Columns, source int) {
	for i := range c {
		c[i][lane] = from[i][source]
	}
}

// Slice returns the lanes from lo up to hi, without copying them.
func (c Columns) Slice(lo, hi int) Columns {
	part := make(Columns, len(c))
	for i := range c {
		part[i] = c[i][lo:hi]
	}
	return part
}

// A Batch is one stage of many runs, one per lane. Its columns may be the caller's own slices,
// and may be longer than N. Next may be X itself.
type Batch struct {
	N       int     // the lanes in use
	Stage   int     // of every lane, from 0
	Stages  []int   // if not nil, each lane's own stage instead
	X, U, W Columns // states at the stage's start, controls and noise

	Next   Columns   // states at the stage's end
	Reward []float64 // the stage's running and per-stage terms, undiscounted and in the problem's own sign
	Slack  Columns   // one per constraint, the least in the stage; below 0 where it is broken
	Valid  []bool    // false where the run blew up or left the model's domain: the lane's results mean nothing
}

// NewBatch returns a batch of n lanes.
func (p *Problem) NewBatch(n int) *Batch {
	return &Batch{
		N: n,
		X: NewColumns(len(p.States), n), U: NewColumns(len(p.Controls), n), W: NewColumns(len(p.Noise), n),
		Next: NewColumns(len(p.States), n), Reward: make([]float64, n),
		Slack: NewColumns(len(p.Constraints), n), Valid: make([]bool, n),
	}
}
