package netdef

import (
	"slices"
	"strings"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// A Type is the condition under which a transition fires: a Place, which is true when it holds
// a ready token, or the conjunction (All) or disjunction of Parts.
type Type struct {
	Place string
	All   bool
	Parts []Type
}

// ParseType returns the transition's type. The default is ∨ of the inputs, or ∧ for a join.
func (t *Transition) ParseType() (Type, error) {
	inputs := t.Inputs()
	if !t.Type.Given() {
		typ := Type{All: t.Join}
		for _, name := range inputs {
			typ.Parts = append(typ.Parts, Type{Place: name})
		}
		return typ, nil
	}
	root, err := expr.Parse(t.Type)
	if err != nil {
		return Type{}, err
	}
	isInput := make(map[string]bool, len(inputs))
	for _, name := range inputs {
		isInput[name] = true
	}
	var errs diag.List
	var convert func(n *expr.Node) Type
	convert = func(n *expr.Node) Type {
		switch n.Op {
		case expr.OpAnd, expr.OpOr:
			typ := Type{All: n.Op == expr.OpAnd}
			for _, a := range n.Args {
				typ.Parts = append(typ.Parts, convert(a))
			}
			return typ
		case expr.OpName:
			if !isInput[n.Name] {
				errs.Unknown(t.Type.At(n), "input", n.Name, "in the type of "+t.Name, func() []string { return inputs })
			}
		default:
			errs.Add(t.Type.Errorf(n, "the type of %s may only combine its inputs with ∧ and ∨", t.Name).
				Remedy("write and(a, or(b, c)), and put other conditions in the matrix"))
		}
		return Type{Place: n.Name}
	}
	typ := convert(root)
	return typ, errs.Err()
}

// Holds evaluates the type, given which places hold a ready token.
func (t Type) Holds(marked func(place string) bool) bool {
	if t.Place != "" {
		return marked(t.Place)
	}
	if t.All {
		return !slices.ContainsFunc(t.Parts, func(p Type) bool { return !p.Holds(marked) })
	}
	return slices.ContainsFunc(t.Parts, func(p Type) bool { return p.Holds(marked) })
}

// String writes the type as papers do: ∧(l1, ∨(l2, l3)).
func (t Type) String() string {
	if t.Place != "" {
		return expr.Quote(t.Place)
	}
	parts := make([]string, len(t.Parts))
	for i, p := range t.Parts {
		parts[i] = p.String()
	}
	if t.All {
		return "∧(" + strings.Join(parts, ", ") + ")"
	}
	return "∨(" + strings.Join(parts, ", ") + ")"
}

// Lacks completes the sentence "Z waits for …", as in "l20, or for l13 and l14".
// It is "" if the type holds.
func (t Type) Lacks(marked func(place string) bool) string {
	if t.Holds(marked) {
		return ""
	}
	return t.unmet(marked).words(true)
}

// unmet returns the part of a false type that is still to be satisfied, flattened, with single places first.
func (t Type) unmet(marked func(string) bool) Type {
	rest := Type{Place: t.Place, All: t.All}
	for _, p := range t.Parts {
		if p.Holds(marked) {
			continue
		}
		p = p.unmet(marked)
		if p.Place == "" && p.All == t.All {
			rest.Parts = append(rest.Parts, p.Parts...)
		} else {
			rest.Parts = append(rest.Parts, p)
		}
	}
	if len(rest.Parts) == 1 {
		return rest.Parts[0]
	}
	slices.SortStableFunc(rest.Parts, func(a, b Type) int { return len(a.Parts) - len(b.Parts) })
	return rest
}

func (t Type) words(outermost bool) string {
	if len(t.Parts) == 0 {
		return t.Place
	}
	parts := make([]string, len(t.Parts))
	for i, p := range t.Parts {
		parts[i] = p.words(false)
	}
	last, word := len(parts)-1, "or"
	if t.All {
		word = "and"
	}
	switch {
	case t.Parts[last].Place != "":
		return strings.Join(parts[:last], ", ") + " " + word + " " + parts[last]
	case outermost:
		return strings.Join(parts, ", "+word+" for ")
	}
	return "(" + strings.Join(parts, ", "+word+" ") + ")"
}
