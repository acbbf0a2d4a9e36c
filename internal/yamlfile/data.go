package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

var (
	decimal     = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	commaNumber = regexp.MustCompile(`^[-+]?\d[\d.]*((,\d+)+|([ \x{a0}\x{202f}]\d{3})+(,\d+)?)(\.\d+)?([eE][-+]?\d+)?$`)
	arithmetic  = regexp.MustCompile(`^[-+(]*[\d.]+([eE][-+]?\d+)?\)* *([*/^×·+]|- )[-+*/^×·()\d.eE ]*[\d)]$`)
	minus       = strings.NewReplacer("−", "-", "–", "-")
)

// Data returns plain data: a number, truth value, text, list or record. Words such as no and on are text.
func (r *Reader) Data(n *Node, what string) expr.Value {
	switch {
	case IsList(n):
		nodes := r.Items(n)
		items := make([]expr.Value, len(nodes))
		for i, item := range nodes {
			items[i] = r.Data(item, what)
		}
		return expr.List(items...)
	case IsMap(n):
		return expr.Record(r.Record(n, what)...)
	case !isScalar(n) || isNull(n):
		r.Want(n, what, "a value")
		return expr.Value{}
	case !isPlain(n):
		return expr.Text(n.Value)
	}
	return r.plainData(n)
}

// Record returns the entries of a mapping as plain data.
func (r *Reader) Record(n *Node, what string) []expr.Field {
	var fields []expr.Field
	for _, p := range r.Pairs(n, what) {
		fields = append(fields, expr.Field{Name: p.Name, Value: r.Data(p.Value, p.Name)})
	}
	return fields
}

// plainData types an unquoted scalar as YAML 1.2 does. The library's own rules read 010 as 8.
func (r *Reader) plainData(n *Node) expr.Value {
	text := strings.TrimSpace(n.Value)
	number := minus.Replace(text)
	switch {
	case decimal.MatchString(number):
		x, err := strconv.ParseFloat(strings.ReplaceAll(number, "_", ""), 64)
		if err != nil {
			r.Errorf(n, "the number %s is too large", text).Remedy("numbers reach about 1e308")
			return expr.Value{}
		}
		return expr.Number(x)
	case n.Tag == "!!bool":
		return expr.Truth(Word(n) == "true")
	case n.Tag == "!!int" || n.Tag == "!!float":
		x, err := strconv.ParseInt(text, 0, 64)
		if err != nil {
			r.Errorf(n, "%s is not a finite decimal number", text).Remedy("write one such as 1e9")
		}
		return expr.Number(float64(x))
	case commaNumber.MatchString(number):
		r.Errorf(n, "the number %s is written with a comma or a space", text).
			Remedy(`write it like 1234.5, with a decimal point; a list goes in [brackets], and text in "quotes"`)
		return expr.Value{}
	}
	if inner, ok := curlyQuoted(n); ok {
		return expr.Text(inner)
	}
	r.cutAtHash(n)
	return expr.Text(text)
}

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
	return params
}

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
		value, err = r.Data(r.Root, name), r.Faults.Err()
	}
	if faults, ok := errors.AsType[diag.List](err); ok {
		return value, &diag.Diagnostic{Message: fmt.Sprintf("--set %s=%s: %s", name, text, faults[0].Message), Hint: faults[0].Hint}
	}
	return value, nil
}
