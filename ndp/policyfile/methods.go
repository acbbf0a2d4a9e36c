package policyfile

import (
	"encoding/json"

	"gnrun/ndp"
	"gnrun/ndp/mdp"
	"gnrun/ndp/sampled"
)

// The policies of packages mdp and sampled write their own JSON.
func init() {
	kinds = append(kinds,
		kind{"table", itself[*mdp.Lookup], func(m *ndp.Model, data json.RawMessage) (ndp.Controller, error) {
			return mdp.LoadLookup(&m.Problem, data)
		}},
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
