package control

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
	"gnrun/internal/sheet"
	"gnrun/ndp"
)

// A table is the CSV format. It is also the row that was read last.
type table struct {
	problem *ndp.Problem
	in      *sheet.Reader
	out     *sheet.Writer
	columns map[string]int
}

// spellings are the headings that a variable's column may have.
func spellings(name, unit string) []string {
	if unit == "" {
		return []string{name}
	}
	return []string{name, name + " (" + unit + ")", name + " [" + unit + "]"}
}

func newTable(p *ndp.Problem, name string, in io.Reader, out io.Writer) (format, error) {
	r, err := sheet.NewReader(name, in, headings(p)...)
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && strings.HasPrefix(d.Hint, "start with a header") {
		return nil, d.Remedy("start with a header such as %s", Header(p))
	} else if err != nil {
		return nil, err
	}
	t := &table{p, r, sheet.NewWriter(out), map[string]int{}}
	find := func(name, unit string) bool {
		for _, heading := range spellings(name, unit) {
			if i := r.Column(heading); i >= 0 {
				t.columns[name] = i
				return true
			}
		}
		return false
	}
	var missing []string
	for _, s := range p.States {
		if !find(s.Name, s.Unit) && s.Previous == "" {
			missing = append(missing, s.Name)
		}
	}
	if missing != nil {
		return nil, diag.Errorf(r.Header, "there is no column for %s", strings.Join(missing, ", ")).
			Remedy("the policy needs every state, as in %s", Header(p))
	}
	staged, timed := find("stage", ""), find("time", "")
	if !staged && !timed {
		others := slices.Clone(r.Columns)
		for _, i := range t.columns {
			others[i] = ""
		}
		if err := checkUntimed(p, r.Header, "column", others); err != nil {
			return nil, err
		}
	}
	t.out.Text("stage")
	for _, c := range p.Controls {
		t.out.Text(c.Name)
	}
	t.out.Text("value", "outside", "feasible")
	t.endRow()
	return t, nil
}

func headings(p *ndp.Problem) []string {
	headings := []string{"stage", "time"}
	for _, s := range p.States {
		headings = append(headings, spellings(s.Name, s.Unit)...)
	}
	return headings
}

func (t *table) read() (row, error) {
	err := t.in.Next()
	for err == nil && t.holdsUnits() {
		err = t.in.Next()
	}
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Pos.Line > 0 {
		return nil, rowFault{err}
	}
	return t, err
}

// holdsUnits reports whether the row is a second heading, with each state's own unit.
func (t *table) holdsUnits() (some bool) {
	for _, s := range t.problem.States {
		if s.Previous != "" {
			continue
		}
		if strings.Trim(t.text(s.Name), "()[]-") != strings.Trim(s.Unit, "()[]-") {
			return false
		}
		some = some || s.Unit != "" && unicode.IsLetter([]rune(s.Unit)[0]) // a unit of 1 could be a measurement
	}
	return some
}

func (t *table) has(name string) bool {
	_, ok := t.columns[name]
	return ok
}

func (t *table) value(name string) (expr.Value, error) { return t.in.Value(t.columns[name]) }

func (t *table) text(name string) string { return t.in.Text(t.columns[name]) }

func (t *table) pos() diag.Pos {
	p := t.in.Pos(0)
	p.Col = 0
	return p
}

func (t *table) write(a answer) {
	if a.stage < 0 {
		t.out.Text("")
	} else {
		t.out.Number(float64(a.stage))
	}
	if a.Controls == nil {
		t.out.Text(make([]string, len(t.problem.Controls)+3)...)
	} else {
		for j, u := range a.Controls {
			t.out.Value(t.problem.Controls[j].Value(u))
		}
		t.out.Number(a.Value)
		t.out.Value(expr.Truth(a.Outside))
		t.out.Value(expr.Truth(a.Feasible))
	}
	t.endRow()
}

// endRow hands the row to the session's buffer, which keeps any error.
func (t *table) endRow() {
	_ = t.out.EndRow()
	_ = t.out.Flush()
}
