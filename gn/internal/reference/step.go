// Package reference is the step rules of docs/net-files.md, written as plainly as we can. Read this
// file first: it is the whole of "One step" in that manual.
//
// A [State] is a value, and [Stepper.Next] makes the next one from it. Every step is taken, every
// token is tried, and every expression is evaluated from its text. That is far too slow for use.
// Its job is to say what package engine must compute, and a test holds the two together on random
// nets, draw for draw. They share only the net's definition and the expression language.
//
// Change a rule here first, then in the manual, then in the engine.
package reference

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gnrun/gn/internal/netdef"
	"gnrun/internal/expr"
)

// A step is one step under way.
type step struct {
	*Stepper
	State // becomes the next state; its places stay as they were until part 4 ends

	left     map[int64]bool // the serials of the tokens that leave their places
	crossed  map[Arc]int
	roomUsed map[string]int
	arrivals []arrival

	// Two rules of the manual make a result last for the step.
	answers map[question]bool   // a token draws once for a named predicate
	actions map[string][]result // an action runs once; these are its lines so far
	draws   int                 // counts the uses of chance, to tell which results came from one
}

// An arrival is the tokens that will be one token in a place.
type arrival struct {
	place   string
	tokens  []Token
	returns bool // the first of them comes from this place
}

// A member is one token of a group, and the outputs that it takes.
// Without a join, each token is a group of its own.
type member struct {
	token Token
	from  string
	to    []string
}

// Next returns the state after one more step. It leaves before as it is.
func (n *Stepper) Next(before State) (State, error) {
	s := n.newStep(before)
	s.Step++
	err := try(func() {
		// At step 0 the places are empty, so only entering has any effect.
		for i := range n.Net.Transitions {
			s.fire(&n.Net.Transitions[i])
		}
		s.move()
		for i := range n.Net.Tokens {
			s.enter(i)
		}
		s.Stopped = n.Net.Stop.Given() && s.truth(n.Net.Stop, site{owner: "stop"})
	})
	return s.State, err
}

// fire is parts 1 and 2: whether a transition fires, and the order in which its tokens are tried.
func (s *step) fire(t *netdef.Transition) {
	typ, _ := t.ParseType()
	marked := func(place string) bool { return len(s.ready(place)) > 0 }
	activation, active := s.activation(t)
	if !active || !typ.Holds(marked) {
		return
	}
	if s.Activations[t.Name] != activation {
		s.Activations[t.Name] = activation
		maps.DeleteFunc(s.Used, func(a Arc, _ int) bool { return slices.Contains(t.Inputs(), a.From) })
	}

	batch := math.Inf(1)
	if t.Batch.Text != "all" {
		batch = s.constant(t.Batch, 1)
	}
	inputs := s.byPriority(t.Inputs())
	if t.Join {
		s.send(t, inputs[0], inputs[1:], batch)
		return
	}
	for _, input := range inputs {
		s.send(t, input, nil, batch)
	}
}

// activation returns the number of the transition's latest activation, and whether it is still open.
func (s *step) activation(t *netdef.Transition) (number int64, open bool) {
	if t.Active == nil {
		return s.Step, true
	}
	at := s.constant(t.Active.At, s.start())
	length := s.constant(t.Active.For, math.Inf(1))
	period := s.constant(t.Active.Every, math.Inf(1))
	for opens := at; s.stepAt(opens) <= s.Step; opens = at + float64(number)*period {
		open = s.Step < s.stepAt(opens+length)
		number++
	}
	return number, open
}

// ready returns the tokens that may still leave a place in this step, in order.
func (s *step) ready(place string) []Token {
	return slices.DeleteFunc(slices.Clone(s.Places[place].Tokens), func(t Token) bool {
		return t.Ready > s.Step || s.left[t.Serial]
	})
}

func (s *step) byPriority(places []string) []string {
	priority := func(place string) float64 { return s.constant(s.places[place].Priority, 0) }
	slices.SortStableFunc(places, func(a, b string) int { return cmp.Compare(priority(b), priority(a)) })
	return places
}

// send tries each ready token of an input, with a partner from each other input of a join,
// until batch have left. A group that cannot move holds up no other.
func (s *step) send(t *netdef.Transition, input string, others []string, batch float64) {
	for _, token := range s.ready(input) {
		if batch == 0 {
			return
		}
		group := s.group(t, member{token: token, from: input}, others)
		if group != nil && s.routeGroup(t, group) {
			s.leave(group)
			batch--
		}
	}
}

// group returns the leader with its partners, or nil if it lacks one.
func (s *step) group(t *netdef.Transition, leader member, others []string) []member {
	key := t.JoinOn.Name
	group := []member{leader}
	for _, input := range others {
		candidates := s.ready(input)
		i := slices.IndexFunc(candidates, func(c Token) bool {
			return key == "" || c.need(key).Equal(leader.token.need(key))
		})
		if i < 0 {
			return nil
		}
		group = append(group, member{token: candidates[i], from: input})
	}
	return group
}

// routeGroup gives each member its outputs, and reports whether they all have one.
//
// A full place has room for the group if a member returns to it, but we cannot know which members
// return until all are routed. So first assume that each does if it has a cell for it. If the
// group then goes to a full place to which none returns, drop that assumption and route again.
func (s *step) routeGroup(t *netdef.Transition, group []member) bool {
	mayReturn := map[string]bool{}
	for _, m := range group {
		mayReturn[m.from] = cell(t, Arc{m.from, m.from}) != nil
	}
	for {
		var outputs []string
		for i := range group {
			group[i].to = s.route(t, group[i], mayReturn)
			if len(group[i].to) == 0 {
				return false
			}
			outputs = append(outputs, group[i].to...)
		}
		full := slices.IndexFunc(outputs, func(to string) bool { return !s.hasRoom(to) && !returns(group, to) })
		if full < 0 {
			return true
		}
		mayReturn[outputs[full]] = false
	}
}

// route is part 3: the outputs that one token takes.
func (s *step) route(t *netdef.Transition, m member, mayReturn map[string]bool) (outputs []string) {
	blocked := false
	for _, to := range s.byPriority(t.Columns()) {
		arc := Arc{m.from, to}
		c := cell(t, arc)
		if c == nil {
			continue
		}
		hasCapacity := float64(s.Used[arc]) < s.constant(c.Capacity, math.Inf(1))
		free := hasCapacity && (s.hasRoom(to) || to == m.from || mayReturn[to])
		if !free && t.Split != netdef.SplitAll {
			continue
		}
		at := site{owner: t.Name, key: []string{"cell", m.from, to}, token: &m.token}
		if c.When.Given() && !s.truth(c.When, at) {
			continue
		}
		outputs = append(outputs, to)
		blocked = blocked || !free
		if t.Split == netdef.SplitFirst {
			break
		}
	}
	if blocked {
		return nil
	}
	return outputs
}

// cell returns the cell of an arc, or nil if it is plainly false.
func cell(t *netdef.Transition, arc Arc) *netdef.Cell {
	row := t.Matrix[slices.Index(t.Inputs(), arc.From)]
	for _, c := range row.Cells {
		if c.To == arc.To && c.When.Text != "false" {
			return &c
		}
	}
	return nil
}

func (s *step) hasRoom(place string) bool {
	held := len(s.Places[place].Tokens) + s.roomUsed[place]
	return float64(held) < s.constant(s.places[place].Capacity, math.Inf(1))
}

// returns reports whether a member goes back to this place.
func returns(group []member, place string) bool {
	return slices.ContainsFunc(group, func(m member) bool { return m.from == place && slices.Contains(m.to, place) })
}

// leave records a group's moves. Members bound for the same output arrive as one, a returning member first.
func (s *step) leave(group []member) {
	var arrivals []arrival
	for _, m := range group {
		s.left[m.token.Serial] = true
		for _, to := range m.to {
			s.Moves++
			s.Used[Arc{m.from, to}]++
			s.crossed[Arc{m.from, to}]++
			arrivals = gather(arrivals, arrival{to, []Token{m.token}, to == m.from})
		}
	}
	for _, a := range arrivals {
		if !a.returns {
			s.roomUsed[a.place]++
		}
	}
	s.arrivals = append(s.arrivals, arrivals...)
}

// gather adds a to the arrival in the same place, if there is one. Tokens that return go first.
func gather(arrivals []arrival, a arrival) []arrival {
	i := slices.IndexFunc(arrivals, func(b arrival) bool { return b.place == a.place })
	switch {
	case i < 0:
		return append(arrivals, a)
	case a.returns:
		arrivals[i].tokens = slices.Concat(a.tokens, arrivals[i].tokens)
		arrivals[i].returns = true
	default:
		arrivals[i].tokens = slices.Concat(arrivals[i].tokens, a.tokens)
	}
	return arrivals
}

// move is part 4: all tokens move at once.
func (s *step) move() {
	var separate, merged []arrival
	for _, a := range s.arrivals {
		if s.places[a.place].Merge {
			merged = gather(merged, a)
		} else {
			separate = append(separate, a)
		}
	}
	for i, a := range merged {
		for _, own := range s.Places[a.place].Tokens {
			if !s.left[own.Serial] {
				merged[i].tokens = slices.Concat([]Token{own}, a.tokens)
				s.left[own.Serial] = true
			}
		}
	}
	arrivals := slices.Concat(separate, merged)
	tokens := make([]Token, len(arrivals))
	for i, a := range arrivals {
		tokens[i] = s.characterise(a)
	}

	// Only now does the marking change.
	for name, p := range s.Places {
		p.Tokens = slices.DeleteFunc(slices.Clone(p.Tokens), func(t Token) bool { return s.left[t.Serial] })
		s.Places[name] = p
	}
	for arc, n := range s.crossed {
		s.countEntered(arc.To, n)
	}
	for i, a := range arrivals {
		s.put(a.place, tokens[i])
	}
}

// characterise unites an arrival's tokens, and applies the place's set, delay, keep and name.
func (s *step) characterise(a arrival) Token {
	p := s.places[a.place]
	if p.Source != "" && p.Set == nil {
		fail("the characteristic function of %s is in another tool's language", p.Name)
	}
	token := unite(p, a.tokens)
	s.assign(p.Set, s.siteOf(p, &token))
	s.startDelay(p, &token)
	if p.Keep != nil {
		maps.DeleteFunc(token.Chars, func(name string, _ Char) bool {
			return !slices.ContainsFunc(p.Keep, func(kept netdef.Ref) bool { return kept.Name == name })
		})
	}
	token.Name = cmp.Or(p.Rename, token.Name)
	return token
}

// unite returns a new token with the name and priority of the first, and the characteristics of all.
func unite(p netdef.Place, tokens []Token) Token {
	united := tokens[0]
	united.Chars = maps.Clone(united.Chars)
	for _, other := range tokens[1:] {
		for name, theirs := range other.Chars {
			ours, both := united.Chars[name]
			winner := ours
			if !both || theirs.Written > ours.Written {
				winner = theirs
			}
			for _, c := range p.Combine {
				if both && c.Name == name {
					winner = winner.with(combine(c.By, ours.Value(), theirs.Value()), winner.Written)
				}
			}
			united.Chars[name] = winner
		}
	}
	return united
}

func combine(by string, a, b expr.Value) expr.Value {
	x, xOK := a.Number()
	y, yOK := b.Number()
	z := map[string]float64{"sum": x + y, "min": min(x, y), "max": max(x, y)}[by]
	if !xOK || !yOK || math.IsInf(z, 0) {
		fail("the %s of %s and %s is not a finite number", by, a, b)
	}
	return expr.Number(z)
}

// assign runs the lines of a set in order, on the token of the site.
func (s *step) assign(set []netdef.Assign, at site) {
	for _, line := range set {
		s.write(at.token, line.Name, s.value(line.Expr, at.sub("set", line.Name)))
	}
}

func (s *step) write(token *Token, name string, v expr.Value) {
	token.Chars[name] = token.Chars[name].with(v, s.Step)
}

func (s *step) startDelay(p netdef.Place, token *Token) {
	token.Ready = s.Step + 1
	if p.Delay.Given() {
		token.Ready = s.Step + s.steps(s.number(p.Delay, s.siteOf(p, token)))
	}
}

// put queues a token behind those of its priority. A sink drops it.
func (s *step) put(place string, token Token) {
	if s.places[place].Sink {
		return
	}
	token.Arrived = s.Step
	token.Serial = s.newSerial()
	p := s.Places[place]
	p.Tokens = slices.Concat(p.Tokens, []Token{token})
	slices.SortStableFunc(p.Tokens, func(a, b Token) int { return cmp.Compare(b.Priority, a.Priority) })
	s.Places[place] = p
}

func (s *step) newSerial() int64 {
	s.Serials++
	return s.Serials
}

func (s *step) countEntered(place string, n int) {
	p := s.Places[place]
	p.Entered += n
	s.Places[place] = p
}

// enter is part 5, for entry i: its tokens come in while they are due, there is room, and when holds.
func (s *step) enter(i int) {
	e, state := s.Net.Tokens[i], &s.Entries[i]
	p := s.places[e.Place.Name]
	rows, count := s.rows(e), s.count(e)
	for float64(state.Brought) < count && state.Due <= s.Step {
		if e.From != nil && s.due(e, rows[state.Brought]) > s.Step {
			return
		}
		if float64(len(s.Places[p.Name].Tokens)) >= s.constant(p.Capacity, math.Inf(1)) {
			return
		}
		at := site{owner: s.entryLabels[i], index: state.Brought}
		if e.When.Given() && !s.truth(e.When, at.sub("when")) {
			return
		}

		token := Token{Name: s.tokenNames[i], Priority: s.constant(e.Priority, 0), Chars: map[string]Char{}, Serial: s.newSerial(), Arrived: s.Step}
		at.token = &token
		for _, f := range e.Chars {
			s.write(&token, f.Name, f.Value)
		}
		if e.From != nil {
			for column, v := range rows[state.Brought].Values {
				if name := e.From.Columns[column]; name != "at" && v != expr.Missing {
					s.write(&token, name, v)
				}
			}
		}
		s.assign(e.Set, at)

		state.Brought++
		switch {
		case float64(state.Brought) == count:
		case e.Every.Given():
			state.Due = s.Step + s.steps(s.number(e.Every, at.sub("every")))
		case e.When.Given():
			state.Due = s.Step + 1
		}

		if p.Merge {
			token = unite(p, slices.Concat(s.Places[p.Name].Tokens, []Token{token}))
		}
		s.startDelay(p, &token)
		if p.Merge {
			s.Places[p.Name] = Place{Entered: s.Places[p.Name].Entered}
		}
		s.countEntered(p.Name, 1)
		s.put(p.Name, token)
	}
}

// count returns how many tokens an entry brings in all.
func (n *Stepper) count(e netdef.Entry) float64 {
	switch {
	case e.From != nil:
		return min(n.constant(e.Count, math.Inf(1)), float64(len(e.From.Rows)))
	case e.Every.Given() || e.When.Given():
		return n.constant(e.Count, math.Inf(1))
	}
	return n.constant(e.Count, 1)
}

// rows returns the rows of an entry's table in the order in which they are due.
func (n *Stepper) rows(e netdef.Entry) []netdef.TableRow {
	if e.From == nil {
		return nil
	}
	return slices.SortedStableFunc(slices.Values(e.From.Rows), func(a, b netdef.TableRow) int {
		return cmp.Compare(n.due(e, a), n.due(e, b))
	})
}

// due returns the step of a row's column at, or without one, of the entry's.
func (n *Stepper) due(e netdef.Entry, row netdef.TableRow) int64 {
	if i := slices.Index(e.From.Columns, "at"); i >= 0 && row.Values[i] != expr.Missing {
		at, _ := row.Values[i].Number()
		if !e.From.Origin.IsZero() {
			at += n.start()
		}
		return n.stepAt(at)
	}
	return n.stepAt(n.constant(e.At, n.start()))
}
