package policyfile

import (
	"encoding/json"

	"gnrun/ndp"
	"gnrun/ndp/mdp"
	"gnrun/ndp/sampled"
	"gnrun/ndp/tube"
)

// The policies of packages mdp and sampled write their own JSON.
func init() {
	kinds = append(kinds,
		kind{"table", itself[*mdp.Lookup], func(m *ndp.Model, data json.RawMessage) (ndp.Controller, error) {
			return mdp.LoadLookup(&m.Problem, data)
		}},
		kind{"tube", func(c ndp.Controller) any {
			if policy, ok := c.(*tube.Policy); ok {
				return policy.Plan()
			}
			return nil
		}, loadTube},
		kind{"sampled", itself[*sampled.Policy], func(m *ndp.Model, data json.RawMessage) (ndp.Controller, error) {
			return sampled.LoadPolicy(m, data)
		}},
	)
}

func itself[T ndp.Controller](c ndp.Controller) any {
	if policy, ok := c.(T); ok {
		return policy
	}
	return nil
}

func loadTube(m *ndp.Model, data json.RawMessage) (ndp.Controller, error) {
	var plan tube.Plan
	if err := json.Unmarshal(data, &plan); err != nil {
		return nil, err
	}
	space, err := tube.SpaceOf(m, &plan)
	if err != nil {
		return nil, err
	}
	return space.Policy(&plan)
}
