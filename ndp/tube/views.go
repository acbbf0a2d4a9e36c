package tube

import (
	"context"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// BesideReplay runs a plan's policy on the tube's plants, and then its best path's controls on the same ones.
func (s *Space) BesideReplay(ctx context.Context, plan *Plan) (followed, replayed []ndp.Run, err error) {
	policy, err := s.Policy(plan)
	if err != nil {
		return nil, nil, err
	}
	followed, err = s.simulate(ctx, policy, plan.spans())
	if err != nil {
		return nil, nil, err
	}
	path, spans := plan.Path, plan.spans()
	if plan.Optimum != nil {
		path = plan.Optimum
	}
	replayed, err = s.Model.Simulate(ctx, ndp.Replay(num.ByVariable(path.Controls, len(s.Model.Controls))).Apply, ndp.Experiment{
		Runs: s.plants(), Seed: plantSeed, Tolerance: planningTolerance, Start: func(run int, x []float64) { s.start(run, x, spans) },
	})
	return followed, replayed, err
}

// Breaks reports whether one of the tube's plants failed, or broke a limit by more than is tolerated.
func (s *Space) Breaks(r *ndp.Run) bool {
	broken := r.Failed
	for c := range s.Model.Constraints {
		broken = broken || s.breaks(r, c)
	}
	return broken
}
