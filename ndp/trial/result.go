package trial

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gnrun/ndp"
)

// A Result is how the policies fared. As JSON it is what "gnrun trial --json" prints.
type Result struct {
	Problem string `json:"problem"`
	Plants
	// Outcomes are those of the policy, of replay and, if the problem has one, of the initial policy.
	Outcomes []Outcome `json:"policies"`

	model   *ndp.Model // of the plants
	nominal *ndp.Run
}

// An Outcome is how one policy fared.
type Outcome struct {
	Name string `json:"name"` // policy, replay or initial
	// Summary is of the plants that got through. It is nil if none did.
	*Summary
	Failed     int     `json:"failed"`               // plants that blew up, left the model's domain or got no control
	Unfinished int     `json:"unfinished,omitempty"` // plants that were cut off before terminal
	Broken     int     `json:"broken"`               // plants that broke some limit
	Limits     []Limit `json:"limits"`
	// Behind counts the plants on which the first policy did better.
	Behind     int        `json:"behind"`
	Objectives []*float64 `json:"objectives"` // by plant; nil where it failed

	drawn []ndp.Run
}

// A Summary is of the objectives of some plants.
type Summary struct {
	Objective float64 `json:"objective"` // their mean
	StdErr    float64 `json:"stderr"`    // of that mean
	Worst     float64 `json:"worst"`
	Best      float64 `json:"best"`
}

// A Limit is how often and how far one constraint was broken. A plant's excess is the greatest of
// its run, in the constraint's own unit.
type Limit struct {
	Name        string  `json:"name"`
	Bound       float64 `json:"bound,omitempty"` // its size, such as 14 for V <= 14
	Broken      int     `json:"broken"`
	MeanExcess  float64 `json:"mean_excess"` // of the plants that broke it
	WorstExcess float64 `json:"worst_excess"`

	excesses []float64 // by plant
}

// DrawnPlants is how many runs a bundle has, beside the worst for the objective and for each limit.
const DrawnPlants = 20

// Trajectory returns the run of one of the outcomes on one of the first DrawnPlants plants.
func (r *Result) Trajectory(outcome, plant int) *ndp.Trajectory {
	return r.model.Trajectory(&r.Outcomes[outcome].drawn[plant])
}

func (r *Result) add(name string, runs []ndp.Run) {
	m := r.model
	o := Outcome{Name: name, Limits: make([]Limit, len(m.Constraints)), Objectives: make([]*float64, len(runs))}
	worst := make([]int, len(m.Constraints)+1)
	var gains []float64
	for plant, run := range runs {
		broken := false
		for c, slack := range run.Tightest {
			limit := &o.Limits[c]
			limit.excesses = append(limit.excesses, max(0, -slack))
			if m.Breaks(c, slack) {
				broken = true
				limit.Broken++
				limit.MeanExcess += (-slack - limit.MeanExcess) / float64(limit.Broken)
				limit.WorstExcess = max(limit.WorstExcess, -slack)
			}
			if slack < runs[worst[c]].Tightest[c] {
				worst[c] = plant
			}
		}
		if broken {
			o.Broken++
		}
		if run.Failed {
			o.Failed++
			continue
		}
		if m.HasTerminal && !run.Ended && m.Discount == 1 {
			o.Unfinished++
		}
		if least := &worst[len(m.Constraints)]; runs[*least].Failed || run.Gain < runs[*least].Gain {
			*least = plant
		}
		o.Objectives[plant], gains = new(m.Sign()*run.Gain+0), append(gains, run.Gain)
	}
	for c, constraint := range m.Constraints {
		o.Limits[c].Name, o.Limits[c].Bound = constraint.Name, constraint.Scale
	}
	for plant, run := range runs {
		if plant < DrawnPlants || slices.Contains(worst, plant) {
			o.drawn = append(o.drawn, run)
		}
	}
	o.Summary = summarise(gains, m.Sign())
	r.Outcomes = append(r.Outcomes, o)
	r.Outcomes[len(r.Outcomes)-1].Behind = behind(o.Objectives, r.Outcomes[0].Objectives, m.Sign())
}

func summarise(gains []float64, sign float64) *Summary {
	if len(gains) == 0 {
		return nil
	}
	s := &Summary{Objective: sign*stat.Mean(gains, nil) + 0, Worst: sign*slices.Min(gains) + 0, Best: sign*slices.Max(gains) + 0}
	if s.Worst != s.Best {
		s.StdErr = stat.StdDev(gains, nil) / math.Sqrt(float64(len(gains)))
	}
	return s
}

// behind counts the plants on which other objectives are better, by more than the integrator's error.
func behind(objectives, others []*float64, sign float64) (n int) {
	for plant, other := range others {
		if own := objectives[plant]; other != nil && (own == nil || sign*(*other-*own) > 100*ndp.Accurate*math.Abs(*other)) {
			n++
		}
	}
	return n
}
