package gn

import (
	"context"
	"maps"
	"math"
	"slices"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// Options adapt a net as it is compiled.
type Options struct {
	Library    Library
	Params     map[string]Value  // new values for parameters
	Predicates map[string]string // expressions that bind or replace named predicates
}

type (
	// Diagnostics is the error for a faulty net: every fault found, in file order.
	Diagnostics = diag.List
	// A Diagnostic is one fault: its Pos, its Message, and a Hint at the remedy.
	Diagnostic = diag.Diagnostic
)

// Compile checks a net and prepares it to run. The error is a Diagnostics.
// The net must not be changed afterwards.
func Compile(net *Net, o Options) (*Program, error) {
	c := newCompiler(&Program{net: net, options: o})
	c.symbols = symbols{
		paramIndex: map[string]int{}, predicates: map[string]*Predicate{}, charIndex: map[string]int{},
		placeIndex: map[string]int32{}, transitionIndex: map[string]int32{}, funcs: map[string]*expr.Func{},
		nameIndex: map[string]int32{},
	}
	for _, f := range o.Library.Funcs {
		c.funcs[f.Name] = f.compiled()
	}
	c.declareParams()
	c.declarePredicates()
	c.declareChars()
	c.compileClock()
	c.declarePlaces()
	c.declareTransitions()
	for i := range c.transitions {
		c.compileTransition(&c.transitions[i])
	}
	for i := range c.places {
		c.compilePlace(&c.places[i])
	}
	c.compileEntries()
	c.stop = c.condition(net.Stop, scope{where: where{"stop"}, owner: &owner{label: "stop"}})
	c.compileReport()
	c.checkUnusedPredicates()
	c.attachHistories()
	if err := c.errs.Err(); err != nil {
		return nil, err
	}
	c.Program.layout, c.needsStats = c.layout, c.readsStats
	return c.Program, nil
}

type compiler struct {
	*Program
	layout   // its own, so that compiling an expression for Run.Eval leaves the Program alone
	errs     diag.List
	parsed   map[string]*expr.Node // generated nets repeat a few expressions many times
	named    map[predicateUse]*predicateCode
	referred map[*expr.Term]*predicateCode
	// checked holds the predicates that have been compiled; true while that is under way.
	checked     map[string]bool
	faultyParam map[string]bool
	readsStats  bool
	owners      []owner // one for each transition
}

func newCompiler(p *Program) *compiler {
	return &compiler{
		Program: p, layout: layout{slices.Clip(p.streams), p.memos},
		parsed: map[string]*expr.Node{}, named: map[predicateUse]*predicateCode{},
		referred: map[*expr.Term]*predicateCode{}, checked: map[string]bool{}, faultyParam: map[string]bool{},
	}
}

// bind parses and resolves an expression. The term is broken if that gave errors.
func (c *compiler) bind(src Expr, s *scope) *expr.Term {
	n, ok := c.parsed[src.Text]
	if !ok {
		var err error
		if n, err = expr.Parse(src); err != nil {
			c.errs.Add(err)
			return expr.Broken()
		}
		c.parsed[src.Text] = n
	}
	s.compiler, s.stream = c, none
	b := expr.Binder{Source: src, Where: s.where, Scope: s, Errors: &c.errs}
	return b.Bind(n)
}

// constant evaluates an expression over the parameters.
func (c *compiler) constant(src Expr, at where) (v Value, ok bool) {
	term := c.bind(src, &scope{where: at, fixed: true})
	if v, ok = term.Constant(); ok || term.Broken() {
		return v, ok
	}
	env := expr.Env{Context: context.Background()}
	fault := env.Try(func() { v = term.Value()(&env) })
	c.fail(fault)
	return v, fault == nil
}

// fail records a fault, if there is one, as an error in the net.
func (c *compiler) fail(fault *expr.Fault) {
	if fault != nil {
		fault.Message += " in " + fault.Where
		c.errs.Add(fault.Diagnostic)
	}
}

// number evaluates an optional constant. It returns otherwise if that is absent or faulty.
func (c *compiler) number(src Expr, at where, otherwise float64) float64 {
	if !src.Given() {
		return otherwise
	}
	v, ok := c.constant(src, at)
	if !ok {
		return otherwise
	}
	x, ok := v.Number()
	if !ok {
		c.errs.Errorf(src.Pos, "got %s (%s) for %s, want a number", v.Kind(), v.Short(), at).Under(src.Text)
		return otherwise
	}
	return x
}

// whole evaluates an optional count that must be at least least.
func (c *compiler) whole(src Expr, at where, least, otherwise int64) int64 {
	x := c.number(src, at, float64(otherwise))
	if x != math.Trunc(x) || x < float64(least) {
		c.errs.Errorf(src.Pos, "got %s for %s, want a whole number of at least %d", Number(x).Short(), at, least).Under(src.Text)
		return otherwise
	}
	return int64(min(x, unlimited))
}

// moment evaluates an optional time, which the tick must be able to show.
func (c *compiler) moment(src Expr, at where, otherwise float64) float64 {
	t := c.number(src, at, otherwise)
	if err := c.clock.checkTime(t); err != nil && src.Given() {
		c.errs.Errorf(src.Pos, "%v in %s", err, at).Under(src.Text).Remedy(tickRemedy)
	}
	return t
}

func (c *compiler) duration(src Expr, s scope) *duration {
	if !src.Given() {
		return nil
	}
	term := c.typed(src, &s, expr.KindNumber)
	v, _ := term.Constant()
	if length, ok := v.Number(); ok {
		c.fail(c.clock.checkDuration(term, length))
	}
	return &duration{term, term.Number()}
}

// typed binds an expression, and refuses now a constant that would fail every run.
func (c *compiler) typed(src Expr, s *scope, want expr.Kind) *expr.Term {
	term := c.bind(src, s)
	if v, ok := term.Constant(); ok && v.Kind() != want {
		d := c.errs.Errorf(src.Pos, "got %s (%s) for %s, want %s", v.Kind(), v.Short(), s.where, want).Under(src.Text)
		if want == expr.KindTruth {
			d.Remedy("write true, false or a comparison")
		}
	}
	return term
}

func (c *compiler) condition(src Expr, s scope) *condition {
	if !src.Given() {
		return nil
	}
	holds := c.typed(src, &s, expr.KindTruth).Truth()
	return &condition{holds, distinct(s.watched)}
}

func distinct(places []int32) []int32 {
	slices.Sort(places)
	return slices.Compact(places)
}

// declare checks the name of a new parameter, predicate or characteristic.
func (c *compiler) declare(kind, name string, pos Pos, taken bool) {
	switch {
	case name == "":
		c.errs.Errorf(pos, "a %s has no name", kind)
	case taken:
		c.errs.Errorf(pos, "the %s %q is defined twice", kind, name).Under(name).Remedy("remove one")
	case name == "time" || name == "step" || name == "index":
		c.errs.Errorf(pos, "%q is reserved, so a %s cannot have that name", name, kind).Under(name).Remedy("choose another name")
	}
}

func (c *compiler) declareParams() {
	for _, p := range c.net.Params {
		_, taken := c.paramIndex[p.Name]
		c.declare("parameter", p.Name, p.Pos, taken)
		v, overridden := c.options.Params[p.Name]
		switch ok := true; {
		case overridden:
		case p.Expr.Given():
			v, ok = c.constant(p.Expr, where{"the parameter %s", p.Name})
			c.faultyParam[p.Name] = !ok
		default:
			v = p.Value
		}
		c.paramIndex[p.Name] = len(c.params)
		c.params = append(c.params, Field{Name: p.Name, Value: v})
	}
	checkOverrides(c, "parameter", c.options.Params, c.paramIndex)
}

func checkOverrides[V, D any](c *compiler, kind string, overrides map[string]V, declared map[string]D) {
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		if _, ok := declared[name]; !ok {
			c.errs.Unknown(Pos{File: c.net.Pos.File}, kind, name, "to set", keysOf(declared))
		}
	}
}

func keysOf[V any](m map[string]V) func() []string {
	return func() []string { return slices.Collect(maps.Keys(m)) }
}

func (c *compiler) declarePredicates() {
	for _, p := range c.net.Predicates {
		c.declare("predicate", p.Name, p.Pos, c.predicates[p.Name] != nil)
		if text, ok := c.options.Predicates[p.Name]; ok {
			p.When = Expr{Text: text, Pos: diag.NewFile("the value set for "+p.Name, text).At(1, 1)}
		}
		c.predicates[p.Name] = &p
	}
	checkOverrides(c, "predicate", c.options.Predicates, c.predicates)
}

// declareChars numbers every name that is assigned. Those of entries come first, as most tokens have them.
func (c *compiler) declareChars() {
	add := func(name string, pos Pos) {
		if _, ok := c.charIndex[name]; !ok {
			c.declare("characteristic", name, pos, false)
			c.charIndex[name] = len(c.chars)
			c.chars = append(c.chars, charDef{name: name, past: none})
		}
	}
	for _, e := range c.net.Tokens {
		for _, f := range e.Chars {
			add(f.Name, e.Pos)
		}
		if e.From != nil {
			for _, name := range e.From.Columns {
				if name != dueColumn {
					add(name, e.Pos)
				}
			}
		}
		for _, a := range e.Set {
			add(a.Name, a.Pos)
		}
	}
	for _, p := range c.net.Places {
		for _, a := range p.Set {
			add(a.Name, a.Pos)
		}
	}
	if len(c.chars) > expr.MaxChars/2 {
		c.errs.Errorf(c.net.Pos, "the net has more than %d different characteristics", expr.MaxChars/2)
	}
	for _, h := range c.net.History {
		if id := c.char(Ref{h.Name, h.Pos}, "in history"); id != none {
			c.remember(id).remember = int(min(c.whole(h.Last, where{"the history of %s", h.Name}, 0, unlimited), everything))
		}
	}
}

// char returns the number of a characteristic that must exist, or none.
func (c *compiler) char(ref Ref, in string) int {
	id, ok := c.charIndex[ref.Name]
	if !ok {
		c.errs.Unknown(ref.Pos, "characteristic", ref.Name, in, keysOf(c.charIndex))
		return none
	}
	return id
}

// remember gives a characteristic a companion for its past.
func (c *compiler) remember(id int) *charDef {
	if c.chars[id].past == none {
		c.chars[id].past, c.chars[id].remember = len(c.chars), undeclared
		c.chars = append(c.chars, charDef{past: none})
	}
	return &c.chars[id]
}

// attachHistories comes last, because any expression may have asked for one.
func (c *compiler) attachHistories() {
	attach := func(assignments []assignment) {
		for i := range assignments {
			if a := &assignments[i]; a.id != none {
				a.past, a.remember = c.chars[a.id].past, c.chars[a.id].remember
			}
		}
	}
	for i := range c.entries {
		attach(c.entries[i].set)
		attach(c.entries[i].columns)
	}
	for i := range c.places {
		p := &c.places[i]
		attach(p.set)
		for _, id := range p.keep {
			if past := c.chars[id].past; past != none {
				p.keep = append(p.keep, past)
			}
		}
		slices.Sort(p.keep)
	}
}

func (c *compiler) assignments(set []Assign, s scope, of string) []assignment {
	var compiled []assignment
	for _, a := range set {
		s := s
		s.where, s.key = where{"the value of %s for %s", a.Name, of}, append(slices.Clip(s.key), "set", a.Name)
		compiled = append(compiled, assignment{eval: c.bind(a.Expr, &s).Value(), id: c.charIndex[a.Name]})
	}
	return compiled
}

func (c *compiler) compileClock() {
	k := c.net.Clock
	c.clock = clock{tick: c.number(k.Tick, where{"the tick"}, 1), ticked: k.Tick.Given()}
	if c.clock.tick <= 0 {
		c.errs.Errorf(k.Tick.Pos, "got %v for the tick, want a number above 0", c.clock.tick).Under(k.Tick.Text)
		c.clock.tick = 1
	}
	c.clock.start = c.moment(k.Start, where{"the clock's start"}, 0)
	if until := c.moment(k.Until, where{"the clock's until"}, math.Inf(1)); until < c.clock.start {
		c.errs.Errorf(k.Until.Pos, "the clock ends at %v, before it starts", until).Under(k.Until.Text)
	} else if k.Until.Given() {
		c.until = &until
	}
}

func (c *compiler) compileReport() {
	o := &owner{label: "report", after: true}
	for _, a := range c.net.Report {
		term := c.bind(a.Expr, &scope{where: where{"the report of %s", a.Name}, key: []string{a.Name}, owner: o})
		c.report = append(c.report, reportLine{a.Name, term.Value()})
	}
}
