package gn

import (
	"cmp"
	"math"
	"slices"

	"gnrun/internal/expr"
)

func (c *compiler) declarePlaces() {
	all := c.net.AllPlaces()
	c.places = make([]placeDef, len(all))
	for i := range all {
		p := &all[i]
		if p.Name == "" {
			c.errs.Errorf(p.Pos, "a place has no name")
		}
		c.placeIndex[p.Name] = int32(i)
		c.places[i] = placeDef{
			Place: p, index: int32(i), reader: none, writer: none, rename: none, merge: p.Merge, sink: p.Sink,
			priority: c.number(p.Priority, where{"the priority of %s", p.Name}, 0),
			capacity: c.whole(p.Capacity, where{"the capacity of %s", p.Name}, 0, unlimited),
		}
	}
	seen := make([]bool, len(all))
	for _, p := range c.net.Places {
		switch i := c.place(Ref{p.Name, p.Pos}, "that no matrix names"); {
		case i == none:
		case seen[i]:
			c.errs.Errorf(p.Pos, "the place %q is defined twice", p.Name).Under(p.Name).Remedy("remove one")
		default:
			seen[i] = true
		}
	}
}

// place returns the index of a place that must exist, or none.
func (c *compiler) place(ref Ref, in string) int32 {
	i, ok := c.placeIndex[ref.Name]
	if !ok {
		c.errs.Unknown(ref.Pos, "place", ref.Name, in, keysOf(c.placeIndex))
		return none
	}
	return i
}

// declareTransitions orders the transitions and connects them to their places.
func (c *compiler) declareTransitions() {
	all := c.net.Transitions
	if len(all) == 0 {
		c.errs.Errorf(c.net.Pos, "the net has no transitions").Remedy("add one, such as transitions: {Z: {matrix: {a: {b: true}}}}")
	}
	order, priority := make([]int, len(all)), make([]float64, len(all))
	for i := range all {
		order[i], priority[i] = i, c.number(all[i].Priority, where{"the priority of %s", all[i].Name}, 0)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(priority[b], priority[a]) })
	c.transitions, c.owners = make([]transitionDef, len(all)), make([]owner, len(all))
	for i, from := range order {
		t := &c.transitions[i]
		*t = transitionDef{Transition: &all[from], index: int32(i), split: all[from].Split, joinOn: none}
		c.owners[i] = owner{label: t.Name, transition: t}
		if _, taken := c.transitionIndex[t.Name]; taken || t.Name == "" {
			c.errs.Errorf(t.Pos, "got %q, want each transition to have a name of its own", t.Name)
		}
		c.transitionIndex[t.Name] = t.index
		if len(t.Matrix) == 0 {
			c.errs.Errorf(t.Pos, "%s has no inputs", t.Name).Under(t.Name).Remedy("give its matrix a row for each input place")
		}
		for _, row := range t.Matrix {
			p := &c.places[c.placeIndex[row.From]]
			if c.connect(&p.reader, t, Ref{row.From, row.Pos}, "input", "send its tokens on to two places") {
				t.rows = append(t.rows, p.index)
			}
		}
		slices.SortStableFunc(t.rows, c.byPriority)
		for _, ref := range t.columns() {
			c.connect(&c.places[c.placeIndex[ref.Name]].writer, t, ref, "output", "give each transition an output of its own")
		}
	}
}

func (c *compiler) byPriority(a, b int32) int {
	return cmp.Compare(c.places[b].priority, c.places[a].priority)
}

func (c *compiler) connect(end *int32, t *transitionDef, place Ref, role, remedy string) bool {
	if *end != none {
		c.errs.Errorf(place.Pos, "%q is already an %s of %s", place.Name, role, c.transitions[*end].Name).Under(place.Name).
			Remedy("a place is an %s of one transition, once: %s", role, remedy)
		return false
	}
	*end = t.index
	return true
}

func (c *compiler) compileTransition(t *transitionDef) {
	t.batch = unlimited
	if t.Batch.Text != "all" {
		t.batch = c.whole(t.Batch, where{"the batch of %s", t.Name}, 1, 1)
	}
	c.compileWindow(t)
	if t.Type.Given() {
		typ, err := t.ParseType()
		if c.errs.Add(err); err == nil {
			t.typ = new(c.typeDef(typ))
		}
		if t.Join {
			c.errs.Errorf(t.Type.Pos, "%s has both a type and join", t.Name).Remedy("remove the type: a join needs a token in every input")
		}
	}
	if t.JoinOn.Name != "" && t.Join {
		t.joinOn = c.char(t.JoinOn, "in the join of "+t.Name)
	}
	c.compileAction(t)
	columns := t.Columns()
	column := make(map[string]int, len(columns))
	for i, name := range columns {
		column[name] = i
	}
	for i := range t.Matrix {
		c.compileRow(t, &t.Matrix[i], column)
	}
	t.watched, t.weighs = distinct(t.watched), t.Join || t.split == SplitAll
	t.gated = t.window != nil || t.typ != nil || len(t.counted) > 0
}

func (c *compiler) typeDef(t Type) typeDef {
	if t.Place != "" {
		return typeDef{place: c.placeIndex[t.Place]}
	}
	def := typeDef{place: none, all: t.All}
	for _, part := range t.Parts {
		def.parts = append(def.parts, c.typeDef(part))
	}
	return def
}

func (c *compiler) compileWindow(t *transitionDef) {
	w := t.Active
	if w == nil {
		return
	}
	at := where{"the active window of %s", t.Name}
	t.window = &window{c.moment(w.At, at, c.clock.start), c.moment(w.For, at, math.Inf(1)), c.moment(w.Every, at, math.Inf(1))}
	if t.window.length < 0 {
		c.errs.Errorf(w.For.Pos, "%s has a negative length", at).Under(w.For.Text)
	}
	if t.window.period < c.clock.tick*(1-slack) {
		c.errs.Errorf(w.Every.Pos, "%s must repeat no more often than every tick (%v)", at, c.clock.tick).Under(w.Every.Text)
	}
}

func (c *compiler) compileAction(t *transitionDef) {
	var watched []int32
	var uses expr.Uses
	for _, a := range t.Action {
		s := scope{
			where: where{"the action %s.%s", t.Name, a.Name}, key: []string{"action", a.Name},
			owner: &c.owners[t.index], action: true, watched: slices.Clone(watched),
		}
		term := c.bind(a.Expr, &s)
		watched, uses = distinct(s.watched), uses|term.Uses
		t.action = append(t.action, actionLine{a.Name, term.Value(), c.newMemo(), uses, watched})
	}
}

func (c *compiler) compileRow(t *transitionDef, row *Row, column map[string]int) {
	from := &c.places[c.placeIndex[row.From]]
	cells := slices.Clone(row.Cells)
	slices.SortStableFunc(cells, func(a, b Cell) int {
		return cmp.Or(c.byPriority(c.placeIndex[a.To], c.placeIndex[b.To]), column[a.To]-column[b.To])
	})
	from.firstArc = int32(len(c.arcs))
	for i, cell := range cells {
		if _, ok := column[cell.To]; !ok {
			c.errs.Unknown(cell.Pos, "output", cell.To, "of "+t.Name, keysOf(column))
			continue
		}
		if i > 0 && cells[i-1].To == cell.To {
			c.errs.Errorf(cell.Pos, "the cell from %s to %s is given twice", row.From, cell.To).Remedy("remove one")
		}
		a := arcDef{
			from: from.index, to: c.placeIndex[cell.To], bit: 1 << (len(c.arcs) - int(from.firstArc)),
			capacity: c.whole(cell.Capacity, where{"the capacity from %s to %s", row.From, cell.To}, 0, unlimited),
		}
		if cell.When.Given() && !c.compileCell(t, &a, cell.When, where{"the predicate from %s to %s", row.From, cell.To}) {
			continue
		}
		if a.capacity != unlimited {
			t.counted = append(t.counted, int32(len(c.arcs)))
		}
		c.arcs = append(c.arcs, a)
	}
	from.endArc = int32(len(c.arcs))
}

// compileCell gives an arc its predicate, and reports whether a token could ever cross it.
func (c *compiler) compileCell(t *transitionDef, a *arcDef, when Expr, at where) bool {
	s := scope{where: at, key: []string{"cell", c.places[a.from].Name, c.places[a.to].Name}, owner: &c.owners[t.index], token: true}
	term := c.typed(when, &s, expr.KindTruth)
	if v, ok := term.Constant(); ok && term.Node().Op == expr.OpLiteral {
		truth, _ := v.Truth()
		return truth
	}
	a.when = term.Truth()
	t.watched = append(t.watched, s.watched...)
	t.draws = t.draws || term.Uses&expr.UsesDraw != 0
	t.clocked = t.clocked || term.Uses&expr.UsesClock != 0
	a.own = term.Uses
	if shared, own := c.dissect(term); term.Uses&expr.UsesDraw == 0 && len(shared) <= maxShared {
		for _, part := range shared {
			a.shared = append(a.shared, part.Truth())
		}
		a.own = own
	}
	return true
}

// dissect finds the largest parts of a condition that read no token, and what the rest of it uses.
func (c *compiler) dissect(term *expr.Term) (shared []*expr.Term, own expr.Uses) {
	if term.Uses&expr.UsesToken == 0 && term.Uses != 0 {
		return []*expr.Term{term}, 0
	}
	if term.Uses&^expr.UsesToken == 0 || term.Broken() {
		return nil, term.Uses
	}
	switch n := term.Node(); n.Op {
	case expr.OpName:
		code := c.referred[term]
		return code.shared, code.own
	case expr.OpAnd, expr.OpOr, expr.OpNot:
		for _, part := range term.Args() {
			more, uses := c.dissect(part)
			shared, own = append(shared, more...), own|uses
		}
		return shared[:min(len(shared), maxShared+1)], own
	}
	return nil, term.Uses
}

var combiners = map[string]func(x, y float64) float64{
	"sum": func(x, y float64) float64 { return x + y }, "min": math.Min, "max": math.Max,
}

func (c *compiler) compilePlace(p *placeDef) {
	s := scope{key: []string{"place", p.Name}, owner: &owner{label: p.Name}, token: true, arrival: true}
	if p.writer != none {
		s.owner = &c.owners[p.writer]
	}
	p.set = c.assignments(p.Set, s, p.Name)
	s.where = where{"the delay of %s", p.Name}
	p.delay = c.duration(p.Delay, s)
	if p.Keep != nil {
		p.keep = []int{}
	}
	for _, ref := range p.Keep {
		if id := c.char(ref, "in the keep of "+p.Name); id != none {
			p.keep = append(p.keep, id)
		}
	}
	if p.Rename != "" {
		p.rename = c.tokenName(p.Rename)
	}
	p.finishes = p.delay != nil || p.keep != nil || p.rename != none || p.Source != "" && p.Set == nil
	for i, how := range p.Combine {
		if combiners[how.By] == nil {
			c.errs.Unknown(how.Pos, "way to merge", how.By, "for "+how.Name, keysOf(combiners))
		}
		p.combine = append(p.combine, combination{c.char(Ref{how.Name, how.Pos}, "in the merge of "+p.Name), combiners[how.By], &p.Combine[i]})
	}
	p.merge = p.Merge || len(p.combine) > 0
	if p.merge && p.Capacity.Given() {
		c.errs.Errorf(p.Capacity.Pos, "%s has both a capacity and merge", p.Name).Remedy("remove the capacity: a merging place holds one token")
	}
	if p.sink && p.reader != none {
		c.errs.Errorf(p.Pos, "%s is a sink, but %s reads it", p.Name, c.transitions[p.reader].Name).Under(p.Name).
			Remedy("remove sink, or the row of that matrix")
	}
}

func (c *compiler) tokenName(name string) int32 {
	i, ok := c.nameIndex[name]
	if !ok {
		i = int32(len(c.names))
		c.nameIndex[name], c.names = i, append(c.names, name)
	}
	return i
}
