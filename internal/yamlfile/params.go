package yamlfile

import (
	"fmt"
	"regexp"
	"strings"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// A Param is a named constant: Expr if that is given, and otherwise Value.
type Param struct {
	Name  string
	Value expr.Value
	Expr  expr.Source
	Pos   diag.Pos
}

// Params reads a mapping of names to plain data or to {expr: …}. A faulty one gets a StandIn.
func (r *Reader) Params(n *Node) []Param {
	var params []Param
	for _, p := range r.Pairs(n, "params") {
		param, what, faults := Param{Name: p.Name, Pos: p.Pos}, "the parameter "+p.Name, len(r.Faults)
		if v := p.Value; IsMap(v) && len(v.Content) > 0 && Word(v.Content[0]) == "expr" {
			param.Expr = r.Formula(r.Keys(v, what, "expr").Get("expr"), what)
			if !param.Expr.Given() && len(r.Faults) == faults {
				r.Want(v.Content[1], what, "an expression")
			}
		} else if isArithmetic(v) {
			r.Errorf(v, "a parameter is plain data, so %s would be text", v.Value).Remedy(`write {expr: %q}, or put "quotes" round text`, v.Value)
		} else {
			param.Value = r.Data(v, what)
		}
		if len(r.Faults) > faults || p.Value.Kind == broken {
			param.Expr = r.StandIn()
		}
		params = append(params, param)
	}
	return inOrder(params)
}

// inOrder moves each parameter above the first that reads it, as they are worked out from the top.
// A cycle is left for the compiler to report.
func inOrder(params []Param) []Param {
	pending := make(map[string]Param, len(params))
	for _, p := range params {
		pending[p.Name] = p
	}
	var ordered []Param
	var add func(name string)
	add = func(name string) {
		p, ok := pending[name]
		if !ok {
			return
		}
		delete(pending, name)
		if p.Expr.Given() {
			tree, _ := expr.Parse(p.Expr)
			for n := range tree.All() {
				if n.Op == expr.OpName {
					add(n.Name)
				}
			}
		}
		ordered = append(ordered, p)
	}
	for _, p := range params {
		add(p.Name)
	}
	return ordered
}

var arithmetic = regexp.MustCompile(`^[-+(]*[\d.]+([eE][-+]?\d+)?\)* *([*/^×·+]|- )[-+*/^×·()\d.eE ]*[\d)]$`)

func isArithmetic(n *Node) bool { return isPlain(n) && arithmetic.MatchString(n.Value) }

// Setting splits the NAME=VALUE of a --set flag.
func Setting(s string) (name, value string, err error) {
	name, value, _ = strings.Cut(s, "=")
	name, value = expr.Normal(strings.TrimSpace(name)), strings.TrimSpace(value)
	if name == "" || value == "" {
		return "", "", diag.Errorf(diag.Pos{}, "got --set %s, want --set NAME=VALUE", s)
	}
	return name, value, nil
}

// Value reads the plain data that --set gives to a parameter.
func Value(name, text string) (expr.Value, error) {
	var value expr.Value
	r, err := Parse("", []byte(text))
	if err == nil {
		if isArithmetic(r.Root) {
			r.Errorf(r.Root, "a parameter is plain data, and is not calculated").Remedy("give the number")
		}
		if r.Root.LineComment != "" {
			r.Errorf(r.Root, "YAML takes %q as a comment", r.Root.LineComment).Remedy(`put "quotes" round the text, inside the shell's own`)
		}
		value, err = r.Data(r.Root, name), r.Faults.Err()
	}
	var faults diag.List
	faults.Add(err)
	if len(faults) > 0 {
		return value, &diag.Diagnostic{Message: fmt.Sprintf("--set %s=%s: %s", name, text, faults[0].Message), Hint: faults[0].Hint}
	}
	return value, nil
}
