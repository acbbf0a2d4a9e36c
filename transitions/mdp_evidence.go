package transitions

import (
	"context"
	"slices"

	"gnrun/ndp/mdp"
	"gnrun/ndp/neuro"
)

const (
	// roundingResidual counts as 0 whatever the tolerance: a policy's own equations are solved no better.
	roundingResidual = 1e-6
	// nearOptimal is the share of the exact optimum by which a policy of sampled backups may fall short.
	nearOptimal = 0.005
)

// exactness reports whether the job's net promises an optimal policy, and to what tolerance.
func (j *Job) exactness() (tolerance float64, exact bool) {
	exact = slices.ContainsFunc(methods(), func(m Method) bool {
		return m.Name == j.Method && slices.Contains([]string{"value-iteration", "policy-iteration", "linear-program", "rtdp"}, m.Net)
	})
	for _, param := range j.Program.Params() {
		yes, _ := param.Value.Truth()
		switch param.Name {
		case "tolerance":
			tolerance, _ = param.Value.Number()
		case "improve":
			exact = exact && yes
		case "approximate":
			exact = exact && !yes
		}
	}
	return tolerance, exact
}

// evidenceOfResidual checks a policy against Bellman's equation, apart from the method that found it.
func evidenceOfResidual(p *mdp.Policy, tolerance float64) *neuro.Evidence {
	residual, _ := p.Residual(context.Background()) // never cancelled
	// Both the policy's values and the optimal ones may be a tolerance away from the method's.
	return &neuro.Evidence{Converged: residual <= max(2*tolerance, roundingResidual), Residual: residual}
}

// evidenceOfShortfall compares a policy with the exact optimum, and doubts it wholly if there is none.
func evidenceOfShortfall(p *mdp.Policy) *neuro.Evidence {
	shortfall, err := p.Shortfall(context.Background())
	if err != nil {
		shortfall = 1
	}
	return &neuro.Evidence{Converged: shortfall <= nearOptimal, Residual: shortfall}
}
