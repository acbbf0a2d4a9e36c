package transitions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/internal/diag"
	"gnrun/ndp"
	"gnrun/ndp/mdp"
)

// A Method is a way of solving problems: a shipped net, with some of its parameters set.
type Method struct {
	Name, Doc string
	Net       string
	// Params override the net's. In Methods they may include "problem", an example that suits the method.
	Params map[string]gn.Value

	suits func(*ndp.Model) error // nil if any problem will do
}

// Methods lists the methods by name.
func Methods() []Method {
	return slices.CompactFunc(methods(), func(a, b Method) bool { return a.Name == b.Name })
}

// methods may have several nets in a row for one name. A problem gets the first that suits it.
func methods() []Method {
	type params = map[string]gn.Value
	yes, finite := gn.Truth(true), mdp.Enumerable
	return []Method{
		{"ndp", "neuro-dynamic programming, by the Z1–Z4 net", "ndp", nil, nil},
		{"value-iteration", "back up every state until the values settle", "value-iteration", nil, finite},
		{"async-value-iteration", "value iteration in which each backup uses the newest values", "value-iteration", params{"in_place": yes}, finite},
		{"policy-iteration", "evaluate a policy exactly, and improve it", "policy-iteration", nil, finite},
		{"modified-policy-iteration", "policy iteration with a few sweeps of evaluation", "policy-iteration", params{"sweeps": gn.Number(20)}, finite},
		{"policy-evaluation", "the exact values of the initial policy, or of a random one", "policy-iteration",
			params{"improve": gn.Truth(false), "policy": gn.Text("given"), "problem": gn.Text("small-gridworld")}, finite},
		{"linear-program", "the exact linear program, by the simplex method", "linear-program", nil, fitsProgram},
		{"td", "TD(λ): learn a fixed policy's values from experience", "td", nil, finite},
		{"q-learning", "learn the optimal action values from experience", "q-learning", nil, finite},
		{"sarsa", "learn the action values of the exploring policy", "q-learning", params{"on_policy": yes}, finite},
		{"dyna", "Q-learning that also plans with a learned model", "q-learning", params{"planning": gn.Number(10), "problem": gn.Text("maze")}, finite},
		{"rtdp", "real-time dynamic programming: back up the states of greedy trials", "rtdp", nil, finite},
		{"actor-critic", "improve a parametric policy by a learned critic", "actor-critic", nil, finite},
		{"actor-critic", "", "approximate-policy-iteration", params{"actor": yes}, fitsActor},
		{"policy-gradient", "REINFORCE with a baseline", "actor-critic", params{"lambda": gn.Number(1), "problem": gn.Text("short-corridor")}, finite},
		{"approximate-policy-iteration", "policy iteration with fitted values", "approximate-policy-iteration", nil, unenumerable},
		{"approximate-policy-iteration", "", "fitted-policy-iteration", nil, finite},
		{"fitted-value-iteration", "value iteration with fitted values, which may diverge", "fitted-value-iteration", nil, finite},
		{"kernel-q", "Q-learning by kernel averages of sampled transitions", "grid", params{"kernel": yes}, nil},
		{"approximate-lp", "the linear program over a few basis functions", "linear-program", params{"approximate": yes, "problem": gn.Text("car-rental")}, finite},
		{"grid", "classical dynamic programming on a grid over continuous states", "grid", nil, unenumerable},
	}
}

func unenumerable(m *ndp.Model) error {
	if mdp.Enumerable(m) == nil {
		return errors.New("the problem is finite already; use --method value-iteration")
	}
	return nil
}

func fitsActor(m *ndp.Model) error {
	if !slices.ContainsFunc(m.Controls, func(c ndp.Control) bool { return !c.Discrete() }) {
		return errors.New("its states cannot be enumerated, and an actor network needs a continuous control; use --method approximate-policy-iteration")
	}
	return nil
}

// fitsProgram spares enumerating a model that is plainly too large for the linear program.
func fitsProgram(m *ndp.Model) error {
	if err := mdp.Enumerable(m); err != nil {
		return err
	}
	if n := mdp.States(&m.Problem) * float64(max(m.Stages, 1)); n > 10*mdp.MaxProgramStates {
		return fmt.Errorf("the problem has %.0f states, and the limit is %d; use --method policy-iteration, or approximate-lp", n, mdp.MaxProgramStates)
	}
	return nil
}

// MethodFor returns the method of that name, or says why it does not suit the problem and what
// does. With no name, a finite problem gets an exact method and any other gets ndp.
func MethodFor(name string, p *ndp.Problem) (Method, error) {
	m, err := ndp.Compile(p)
	if err != nil {
		return Method{}, err
	}
	if name == "" {
		name = defaultMethod(p)
	}
	var names []string
	for _, method := range methods() {
		names = append(names, method.Name)
		if method.Name != strings.ToLower(name) {
			continue
		}
		if p.FreeTime() && method.Name != "ndp" {
			err = errors.New("its final time is free, and only ndp can choose that")
			continue
		}
		if method.suits != nil {
			err = method.suits(m)
			if err != nil {
				continue
			}
		}
		delete(method.Params, "problem")
		return method, nil
	}
	if err != nil {
		return Method{}, diag.List{diag.Errorf(diag.Pos{}, "%s cannot solve %s: %v", name, cmp.Or(p.Name, "this problem"), err)}
	}
	remedy := "the methods are " + strings.Join(slices.Compact(names), ", ")
	if near := diag.Nearest(name, names); near != "" {
		remedy = fmt.Sprintf("did you mean %q?", near)
	}
	return Method{}, diag.List{diag.Errorf(diag.Pos{}, "unknown method %q", name).Remedy("%s", remedy)}
}

func defaultMethod(p *ndp.Problem) string {
	switch {
	case !p.Finite():
		return "ndp"
	case p.Stages > 0:
		return "value-iteration"
	case mdp.States(p) > 20_000 && p.Discount > 0 && p.Discount <= 0.95:
		return "modified-policy-iteration" // solving each policy's equations would cost more than it saves
	}
	return "policy-iteration"
}
