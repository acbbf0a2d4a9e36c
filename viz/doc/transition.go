package doc

import (
	"strings"
	"unicode/utf8"

	"gnrun/gn"
	"gnrun/internal/expr"
)

const (
	longestCell  = 22 // a longer predicate gets a name, and is defined under its matrix
	longestIndex = 14 // the matrix of a transition with a longer name is plain r
)

func (d *describer) transition(t *gn.Transition) error {
	kind, err := t.ParseType()
	if err != nil {
		return err
	}
	columns := t.Columns()
	inputs, outputs := each(t.Inputs(), name), each(columns, name)
	var owner []string
	if utf8.RuneCountInString(t.Name) <= longestIndex {
		owner = []string{t.Name}
	}
	r := matrix{name: indexed("r", owner...), rows: inputs, columns: outputs}
	m := matrix{name: indexed("M", owner...), rows: inputs, columns: outputs}
	terms := definitions{describer: d, seen: map[string]bool{}, named: map[string]phrase{}}
	limited := false
	for _, row := range t.Matrix {
		cells := map[string]gn.Cell{}
		for _, cell := range row.Cells {
			cells[cell.To] = cell
		}
		var predicates, capacities []phrase
		for _, to := range columns {
			cell, open := cells[to]
			predicate, capacity := styled(italic, "false"), say("∞")
			if open {
				predicate = terms.cell(row.From, cell)
			}
			if cell.Capacity.Given() {
				capacity, limited = source(cell.Capacity), true
			}
			predicates, capacities = append(predicates, predicate), append(capacities, capacity)
		}
		r.cells, m.cells = append(r.cells, predicates), append(m.cells, capacities)
	}

	d.heading(2, say("Transition ", name(t.Name)))
	d.paragraphs(t.Doc)
	matrices := r.name
	if limited {
		matrices = say(r.name, ", ", m.name)
	}
	d.formula(say(name(t.Name), " = ⟨{", commas(inputs), "}"), say("{", commas(outputs), "}"), matrices, say(typeOf(kind), "⟩"))
	d.matrix(r)
	if len(terms.items) > 0 {
		d.paragraph(say("where"))
		d.list(terms.items)
	}
	if limited {
		d.paragraph(say("The capacities of its arcs are:"))
		d.matrix(m)
	}
	if rules := firing(t); len(rules) > 0 {
		d.paragraph(join(rules, " ", " "))
	}
	if len(t.Action) > 0 {
		d.paragraph(say("When it fires, it computes as needed:"))
		d.list(each(t.Action, func(a gn.Assign) item { return item{text: assignment(a)} }))
	}
	var items []item
	var unchanged []phrase
	for _, place := range columns {
		if it := d.obtains(d.places[place]); len(it.details) > 0 || d.places[place].Doc != "" {
			items = append(items, it)
		} else {
			unchanged = append(unchanged, name(place))
		}
	}
	if items != nil {
		d.paragraph(say("The tokens obtain these characteristics."))
		d.list(items)
	}
	if unchanged != nil {
		d.paragraph(say("The tokens obtain no new characteristic in ", series(unchanged), "."))
	}
	return nil
}

func typeOf(t gn.Type) phrase {
	switch {
	case t.Place != "":
		return name(t.Place)
	case t.All:
		return say("∧(", commas(each(t.Parts, typeOf)), ")")
	}
	return say("∨(", commas(each(t.Parts, typeOf)), ")")
}

// firing says where a transition departs from the defaults.
func firing(t *gn.Transition) (rules []phrase) {
	if t.JoinOn.Name != "" {
		rules = append(rules, say("Tokens move in groups, one from each input, that have the same ", styled(code, t.JoinOn.Name), "."))
	} else if t.Join {
		rules = append(rules, say("Tokens move in groups, one from each input."))
	}
	switch t.Split {
	case gn.SplitAll:
		rules = append(rules, say("A token waits until all its true outputs have room."))
	case gn.SplitFree:
		rules = append(rules, say("A token goes to each true output that has room."))
	case gn.SplitFirst:
		rules = append(rules, say("A token does not split, and takes the first true output."))
	}
	if t.Batch.Text == "all" {
		rules = append(rules, say("Any number of tokens may leave an input in one step."))
	} else {
		rules = append(rules, when("Up to ", t.Batch, " tokens leave an input in one step."))
	}
	if w := t.Active; w != nil {
		rules = append(rules, say("The transition is active", when(" from time ", w.At, ""), when(" for ", w.For, ""), when(" in every ", w.Every, ""), "."))
	}
	return sentences(append(rules, when("Its priority is ", t.Priority, "."))...)
}

// definitions gathers what must be said under one matrix.
type definitions struct {
	*describer
	items []item
	seen  map[string]bool   // named predicates
	named map[string]phrase // the names made for long cells, by their text
}

// cell sets a predicate for the matrix.
func (d *definitions) cell(from string, cell gn.Cell) phrase {
	if !cell.When.Given() {
		return styled(italic, "true")
	}
	text := cell.When.Text
	root, err := expr.Parse(cell.When)
	if err != nil {
		return source(cell.When)
	}
	set, isLogic := d.logic(root)
	if !isLogic {
		set = source(cell.When)
	}
	if utf8.RuneCountInString(text) > longestCell && root.Op != expr.OpName {
		if d.named[text] == nil {
			d.named[text] = indexed("W", from, cell.To)
			d.items = append(d.items, item{text: say(d.named[text], " = ", set)})
		}
		set = d.named[text]
	}
	d.define(root)
	return set
}

// define lists the named predicates in an expression, and those that they use.
func (d *definitions) define(root *expr.Node) {
	for node := range root.All() {
		p, named := d.predicates[node.Name]
		if node.Op != expr.OpName || !named || d.seen[p.Name] {
			continue
		}
		d.seen[p.Name], d.explained[p.Name] = true, true
		d.items = append(d.items, d.predicate(p))
		if inner, err := expr.Parse(p.When); err == nil {
			d.define(inner)
		}
	}
}

func (d *describer) predicate(p gn.Predicate) item {
	formula := sentences(when("", p.When, ""), when("As written for another tool: ", gn.E(p.Source), ""))
	switch {
	case strings.TrimSpace(p.Means) != "":
		return item{say(name(p.Name), " = ", d.quote(p.Means)), formula}
	case p.When.Given():
		return item{say(name(p.Name), " = ", formula[0]), formula[1:]}
	}
	return item{name(p.Name), formula}
}

// logic sets an expression in the notation of logic, if it is made only of named predicates.
func (d *describer) logic(n *expr.Node) (phrase, bool) {
	var parts []phrase
	for _, arg := range n.Args {
		if arg == nil {
			return nil, false
		}
		part, ok := d.logic(arg)
		if !ok {
			return nil, false
		}
		if arg.Op == expr.OpOr || arg.Op == expr.OpAnd {
			part = say("(", part, ")")
		}
		parts = append(parts, part)
	}
	switch n.Op {
	case expr.OpLiteral:
		_, ok := n.Value.Truth()
		return styled(italic, n.Value.String()), ok
	case expr.OpName:
		_, ok := d.predicates[n.Name]
		return name(n.Name), ok
	case expr.OpNot:
		return say("¬", parts[0]), true
	case expr.OpAnd:
		return join(parts, " ∧ ", " ∧ "), true
	case expr.OpOr:
		return join(parts, " ∨ ", " ∨ "), true
	}
	return nil, false
}
