package approx

import (
	"encoding/json"

	"gonum.org/v1/gonum/floats"
)

// OverQuadratic fits a quadratic, and another approximator to what that leaves.
// Averagers and tiles are too rough to place the minimum of a smooth bowl, such as
// the cost-to-go about a set point; the quadratic does it for them.
type OverQuadratic struct{ Rest Approximator }

// Fit implements [Approximator].
func (q OverQuadratic) Fit(s Samples, o Options) (Model, error) {
	bowl, err := Linear{Quadratic: true}.Fit(s, Options{})
	if err != nil {
		return nil, err
	}
	explained := zeros(len(s.Y))
	bowl.Predict(explained, s.X)
	s.Y = floats.SubTo(explained, s.Y, explained)
	if warm, ok := o.Warm.(*sum); ok {
		o.Warm = warm.Rest
	}
	rest, err := q.Rest.Fit(s, o)
	if err != nil {
		return nil, err
	}
	return &sum{"sum", bowl.(*polynomial), rest}, nil
}

type sum struct {
	Kind string      `json:"kind"`
	Bowl *polynomial `json:"bowl"`
	Rest Model       `json:"rest"`
}

func (s *sum) UnmarshalJSON(data []byte) error {
	var parts struct {
		Bowl *polynomial
		Rest json.RawMessage
	}
	err := json.Unmarshal(data, &parts)
	if err == nil {
		s.Kind, s.Bowl = "sum", parts.Bowl
		s.Rest, err = load[Model]("approximator", parts.Rest, simpleModels())
	}
	return err
}

func (s *sum) prepare() bool {
	return s.Bowl != nil && s.Bowl.prepare() && s.Rest.Inputs() == s.Bowl.Inputs()
}

func (s *sum) Inputs() int { return s.Bowl.Inputs() }

func (s *sum) Predict(dst []float64, x [][]float64) {
	s.Rest.Predict(dst, x)
	s.Bowl.addTo(dst, x)
}
