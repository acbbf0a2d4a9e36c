package mdp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gnrun/internal/diag"
	"gnrun/internal/sheet"
	"gnrun/ndp"
)

// columnNames are the headings that each column may have, the usual one first.
var columnNames = [...][]string{
	{"state", "s", "from", "from_state"},
	{"action", "a", "control"},
	{"next_state", "next", "nextstate", "to", "to_state", "s'", "s_next"},
	{"probability", "p", "prob"},
	{"reward", "r", "cost"},
}

const (
	stateColumn = iota
	actionColumn
	nextColumn
	probabilityColumn
	rewardColumn
)

// ReadTable reads a problem from CSV text with the columns state, action, next_state, probability,
// and reward or cost. A state with no row of its own is terminal.
//
// The source's settings are discount, stages and start. A table that never ends needs one of the
// first two, and the start is otherwise the state of the first row.
func ReadTable(source ndp.Source) (*ndp.Problem, error) {
	r, err := sheet.Parse(source.File, []byte(source.Text), slices.Concat(columnNames[:]...)...)
	if err != nil {
		return nil, err
	}
	t := &tableReader{Reader: r}
	if err := t.header(); err != nil {
		return nil, err
	}
	t.read()
	if t.faults.Err() == nil {
		t.group()
		t.slips()
	}
	if err := t.faults.Err(); err != nil {
		return nil, err
	}
	name := filepath.Base(source.File)
	table := Table{Name: strings.TrimSuffix(name, filepath.Ext(name)), Start: t.start, Minimize: t.costs, Row: t.row}
	var m *Model
	err = t.settle(&table, source.Set)
	if err == nil {
		m, err = table.build(context.Background(), t.states.domain, t.actions.domain)
	}
	if err != nil {
		return nil, diag.List{diag.Errorf(r.Header.File.At(0, 0), "%v", err)}
	}
	m.problem.Source = &source
	return m.problem, nil
}

type tableReader struct {
	*sheet.Reader
	columns [len(columnNames)]int
	costs   bool
	faults  diag.List

	states, actions names
	rows            []transition
	first           []int // each state's first row, once they are grouped
	start           int
}

type transition struct {
	state, action, next, line int32
	probability, reward       float64
}

func (t *tableReader) header() error {
	for i, names := range columnNames {
		t.columns[i] = -1
		for _, name := range names {
			column := t.Column(name)
			if column >= 0 && t.columns[i] >= 0 {
				t.faults.Errorf(t.Header, "the columns %s and %s mean the same", t.Columns[t.columns[i]], name).Remedy("keep one of them")
			} else if column >= 0 {
				t.columns[i], t.costs = column, name == "cost"
			}
		}
		if t.columns[i] < 0 {
			t.faults.Errorf(t.Header, "the table has no column %s", names[0]).
				Remedy("start the file with the line state,action,next_state,probability,reward")
		}
	}
	return t.faults.Err()
}

func (t *tableReader) read() {
	for len(t.faults) <= diag.MaxShown {
		err := t.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		t.faults.Add(err)
		if err != nil {
			continue
		}
		if len(t.rows) == MaxOutcomes {
			t.faults.Errorf(t.Pos(0), "the table has more than %d rows", MaxOutcomes)
			return
		}
		row := transition{
			state: t.name(stateColumn, &t.states), action: t.name(actionColumn, &t.actions), next: t.name(nextColumn, &t.states),
			line: t.Pos(0).Line, probability: t.probability(),
		}
		row.reward, err = t.Number(t.columns[rewardColumn])
		t.faults.Add(err)
		t.rows = append(t.rows, row)
	}
	if len(t.rows) == 0 && len(t.faults) == 0 {
		t.faults.Errorf(t.Header, "the table has no rows").Remedy("add a row for each state, action and next state")
	}
}

func (t *tableReader) name(column int, among *names) int32 {
	text := t.Text(t.columns[column])
	if text == "" {
		t.faults.Errorf(t.Pos(t.columns[column]), "the %s is missing", columnNames[column][0]).Remedy("write it in every row")
	}
	id, ok := among.ids[text]
	if !ok {
		x, err := t.Number(t.columns[column])
		id = among.add(text, x, err == nil)
		if err == nil || column == actionColumn {
			return id
		}
		if twin := among.twin(text); twin != "" {
			t.faults.Errorf(t.Pos(t.columns[column]), "the states %+q and %+q differ only in letter case, a full stop or how their letters are encoded", twin, text).
				Under(text).Remedy("spell them alike, or give one another name")
		}
	}
	return id
}

// probability reads a number, or a fraction such as 1/3.
func (t *tableReader) probability() float64 {
	column := t.columns[probabilityColumn]
	p, err := t.Number(column)
	if err != nil {
		above, below, _ := strings.Cut(t.Text(column), "/")
		a, aErr := strconv.Atoi(strings.TrimSpace(above))
		b, bErr := strconv.Atoi(strings.TrimSpace(below))
		if aErr != nil || bErr != nil {
			t.faults.Add(err)
			return 0
		}
		p = float64(a) / float64(b)
	}
	if !(p >= 0 && p <= 1+sumTolerance) {
		t.faults.Errorf(t.Pos(column), "the probability %s is not between 0 and 1", t.Text(column)).Under(t.Text(column))
	}
	return p
}

// group sorts the rows by state and action, and checks that each pair's are a distribution.
func (t *tableReader) group() {
	states, actions := t.states.order(), t.actions.order()
	t.first = make([]int, len(t.states.domain.Values)+1)
	for i := range t.rows {
		r := &t.rows[i]
		r.state, r.action, r.next = states[r.state], actions[r.action], states[r.next]
		t.first[r.state+1]++
	}
	t.start = int(t.rows[0].state)
	for s := range t.first[1:] {
		t.first[s+1] += t.first[s]
	}
	slices.SortFunc(t.rows, func(a, b transition) int {
		return cmp.Or(cmp.Compare(a.state, b.state), cmp.Compare(a.action, b.action), cmp.Compare(a.line, b.line))
	})
	for rows := t.rows; len(rows) > 0 && len(t.faults) <= diag.MaxShown; {
		var own []transition
		own, rows = firstPair(rows)
		if sum := total(own); math.Abs(sum-1) > sumTolerance {
			t.faults.Errorf(t.Header.File.At(int(own[0].line), 1), "the probabilities from state %s with action %s add up to %.6g, not 1",
				t.states.word(own[0].state), t.actions.word(own[0].action), sum).
				Remedy("give this state and action one row for each next state")
		}
	}
}

// firstPair splits off the rows of the first state and action.
func firstPair(rows []transition) (own, rest []transition) {
	n := 1
	for n < len(rows) && rows[n].state == rows[0].state && rows[n].action == rows[0].action {
		n++
	}
	return rows[:n], rows[n:]
}

func total(rows []transition) (sum float64) {
	for _, r := range rows {
		sum += r.probability
	}
	return sum
}

// ends reports whether a state has no rows, or only returns to itself for nothing.
func (t *tableReader) ends(state int) bool {
	return !slices.ContainsFunc(t.rows[t.first[state]:t.first[state+1]], func(r transition) bool {
		return r.probability > 0 && (int(r.next) != state || r.reward != 0)
	})
}

func (t *tableReader) row(_, state int, r *Row) {
	if t.ends(state) {
		r.End(0)
		return
	}
	for rows := t.rows[t.first[state]:t.first[state+1]]; len(rows) > 0; {
		var own []transition
		own, rows = firstPair(rows)
		reward := 0.0
		for _, o := range own {
			reward += o.probability * o.reward
		}
		r.Action(int(own[0].action), reward/total(own))
		for _, o := range own {
			r.Outcome(int(o.next), o.probability)
		}
	}
}
