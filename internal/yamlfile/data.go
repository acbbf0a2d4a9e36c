package yamlfile

import (
	"regexp"
	"strconv"
	"strings"

	"gnrun/internal/expr"
)

var (
	decimal     = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	commaNumber = regexp.MustCompile(`^[-+]?\d[\d.]*((,\d+)+|([ \x{a0}\x{202f}]\d{3})+(,\d+)?)(\.\d+)?([eE][-+]?\d+)?$`)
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
	if first, rest, more := strings.Cut(number, " "); more && decimal.MatchString(first) && r.runsOn(n) {
		r.Errorf(n, "YAML joins %q, from the next line, to this number", rest).Under(first).
			Remedy("line it up with the keys beside it, and give it a colon")
		return expr.Value{}
	}
	r.cutAtHash(n)
	return expr.Text(text)
}
