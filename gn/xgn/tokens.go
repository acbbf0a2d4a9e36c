package xgn

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gnrun/gn"
	"gnrun/internal/expr"
)

func (c *converter) tokens(root *element) {
	var elements []*element
	for _, list := range root.all("tokens") {
		for _, e := range list.children {
			if e.name == "token" || e.name == "generator" {
				elements = append(elements, e)
			}
		}
	}
	chars := make([][]gn.Field, len(elements))
	for i, e := range elements {
		chars[i] = c.characteristics(e)
	}
	names, leaving := tidyNames(elements), 0
	for i, e := range elements {
		id, host := e.attr("id"), c.required(e, "host")
		entry := gn.Entry{
			Name:     cmp.Or(names[id], id),
			Place:    gn.Ref{Name: c.placeName(host), Pos: e.pos},
			Priority: unless(0, c.integer(e, "priority", 0), e),
			Chars:    chars[i],
			Pos:      e.pos,
		}
		at := c.integer(e, "entering", 0)
		if e.name == "generator" {
			at = c.generator(&entry, e, at)
		}
		entry.At = unless(0, at, e)
		if c.integer(e, "leaving", -1) >= 0 {
			leaving++
		}
		c.net.Tokens = append(c.net.Tokens, entry)
	}
	if leaving > 0 {
		c.note("The times at which tokens leave are ignored, as in GN IDE's simulator.")
	}
}

// generator returns the time of the first token.
func (c *converter) generator(entry *gn.Entry, e *element, entering int) int {
	switch mode := e.attr("type"); strings.ToLower(mode) {
	case "periodic":
		period := max(c.integer(e, "period", 1), 1)
		entry.Every = unless(0, period, e)
		// GN IDE generates at the multiples of the period.
		from := max(entering, c.start)
		if first := (from + period - 1) / period * period; first > c.start {
			return first
		}
		return 0
	case "random":
		entry.When = gn.Expr{Text: "chance(0.5)", Pos: e.pos}
	case "conditional":
		entry.When = c.predicate(gn.Ref{Name: cmp.Or(e.attr("predicate"), "true"), Pos: e.pos}, false)
		if !entry.When.Given() {
			entry.When = gn.Expr{Text: "true", Pos: e.pos}
		}
	default:
		c.faults.Errorf(e.pos, "got %q for the type of a generator, want periodic, conditional or random", mode)
	}
	return entering
}

var decimalComma = regexp.MustCompile(`^\s*[-+]?\d+,\d+\s*$`)

func (c *converter) characteristics(token *element) []gn.Field {
	var fields []gn.Field
	seen := map[string]bool{}
	add := func(e *element, name, text string) {
		name = characteristicName(name)
		value, k := parseValue(e.attr("type"), text)
		if strings.EqualFold(e.attr("type"), "double") && decimalComma.MatchString(text) {
			c.faults.Errorf(e.pos, "got %q for the double %s", strings.TrimSpace(text), name).Remedy("write it like 1234.5, with a decimal point")
		}
		if seen[name] {
			c.faults.Errorf(e.pos, "this token has two characteristics named %q", name).Remedy("remove one")
		}
		seen[name] = true
		fields = append(fields, gn.Field{Name: name, Value: value})
		c.learn(name, k)
		if depth := c.integer(e, "history", 1); depth > max(c.depths[name], 1) {
			c.remember(name, depth, e)
		}
	}
	if text := token.attr("default"); text != "" { // the older dialect
		add(token, "Default", text)
	}
	for _, e := range token.all("char") {
		add(e, cmp.Or(e.attr("name"), "Default"), string(e.text))
	}
	return fields
}

func (c *converter) remember(name string, depth int, e *element) {
	if c.depths[name] > 0 {
		c.net.History = slices.DeleteFunc(c.net.History, func(h gn.History) bool { return h.Name == name })
	}
	c.depths[name] = depth
	c.net.History = append(c.net.History, gn.History{Name: name, Last: unless(0, depth, e), Pos: e.pos})
}

// characteristicName keeps clear of the names that expressions reserve.
func characteristicName(name string) string {
	name = strings.Join(strings.Fields(strings.ReplaceAll(expr.Normal(name), "`", "'")), " ")
	if name == "time" || name == "step" || name == "index" || name == "" {
		return name + "_"
	}
	return name
}

// parseValue reads a double or a vector such as [1 2 3]. Anything else stays text.
func parseValue(typ, source string) (gn.Value, kind) {
	words := strings.Fields(strings.ReplaceAll(strings.Trim(source, "[] \t\n"), ",", " "))
	var numbers []float64
	for _, word := range words {
		if x, err := strconv.ParseFloat(word, 64); err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) {
			numbers = append(numbers, x)
		}
	}
	typ = strings.ToLower(typ)
	switch {
	case typ == "string":
		return gn.Text(source), text
	case len(numbers) == len(words) && typ == "vector":
		return gn.Numbers(numbers), other
	case len(numbers) == len(words) && len(words) == 1:
		return gn.Number(numbers[0]), number
	case len(words) == 1 && (words[0] == "true" || words[0] == "false"):
		return gn.Truth(words[0] == "true"), truth
	}
	return gn.Text(source), other
}
