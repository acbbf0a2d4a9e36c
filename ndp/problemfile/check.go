package problemfile

import (
	"math"
	"slices"

	"gnrun/internal/diag"
	"gnrun/internal/lanes"
	"gnrun/ndp"
)

// Check returns a file's faults or, if it has none, warnings about what is legal but unlikely to
// be meant. It does not solve the problem.
func Check(source ndp.Source) diag.List {
	var findings diag.List
	if isTable(source.File) {
		_, err := Parse(source)
		findings.Add(err)
		return findings
	}
	r, err := read(source, nil)
	if err != nil {
		findings.Add(err)
		return findings
	}
	r.checkNames()
	if m, err := ndp.Compile(r.problem); err != nil {
		r.warnings.Add(err)
	} else {
		r.checkStart(m)
	}
	return r.warnings.Sorted()
}

func (r *reader) warn(d *diag.Diagnostic) {
	d.Warning = true
	r.warnings.Add(d)
}

func (r *reader) checkNames() {
	// A control with one value offers no choice: it only names the one action of a process.
	choices := 0
	for _, c := range r.problem.Controls {
		if c.Low == c.High {
			r.names[c.Name].used = true
		} else {
			choices++
		}
	}
	for _, b := range r.declared {
		if !b.used && b.role&(roleParam|roleLet|roleNoise|roleControl) != 0 {
			r.warn(diag.Errorf(b.pos, "%s is %s, but is never used", b.name, roleNames[b.role]).Under(b.name).Remedy("use it or remove it"))
		}
	}
	// A control also affects every state that depends on a state that it affects.
	f := r.formulas
	reached := slices.Clone(f.U)
	steered := f.Graph.Dependents(reached...)
	for range f.X {
		for i, n := range f.Dynamics {
			if steered[n] && !steered[f.X[i]] {
				reached = append(reached, f.X[i])
			}
		}
		steered = f.Graph.Dependents(reached...)
	}
	matters := slices.ContainsFunc(slices.Concat(f.Slacks, []lanes.Node{f.Running, f.PerStage, f.Final, f.Terminal}), func(n lanes.Node) bool { return steered[n] })
	if choices > 0 && !matters {
		r.warn(diag.Errorf(r.yaml.Pos(r.keys.Get("controls")), "no control has any effect on the objective").Remedy("check the model's formulas, and parameters that are 0"))
	}
}

// checkStart tries the first stage under controls from across their domains.
func (r *reader) checkStart(m *ndp.Model) {
	const tries = 64
	s, b := m.NewStepper(ndp.Fast), m.NewBatch(tries)
	for lane := range tries {
		b.X.SetLane(lane, m.Start())
		for i, c := range m.Controls {
			share := math.Mod(float64(lane)*math.Sqrt(float64(2+3*i)), 1)
			b.U[i][lane] = c.Low + share*(c.High-c.Low)
			if c.Discrete() {
				b.U[i][lane] = c.Values[int(share*float64(len(c.Values)))]
			}
		}
		for i := range m.Noise {
			b.W[i][lane] = m.Noise[i].Quantile(0.5)
		}
	}
	ended, at := make([]bool, 1), r.yaml.Pos(r.keys.Get("states"))
	s.Terminal(0, b.X, ended)
	if ended[0] {
		r.warn(diag.Errorf(at, "the initial state is terminal, so a run ends before its first stage").Remedy("give the states other initial values"))
		return
	}
	s.Step(b)
	if !slices.Contains(b.Valid, true) {
		r.warn(diag.Errorf(at, "the model has no value in the first stage, under any of the controls tried").
			Remedy("look for a division by a state that starts at 0, or a root or logarithm of a negative number"))
	}
}
