package control

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"strconv"
	"strings"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
	"gnrun/internal/infile"
	"gnrun/internal/sheet"
	"gnrun/ndp"
)

// lines is the format of one JSON object a line. It is also the row that was read last.
type lines struct {
	problem *ndp.Problem
	in      *bufio.Scanner
	out     *json.Encoder
	file    *diag.File
	line    int
	fields  map[string]any
	states  map[string]bool
}

func newLines(p *ndp.Problem, name string, in io.Reader, out io.Writer) *lines {
	l := &lines{problem: p, in: bufio.NewScanner(in), out: json.NewEncoder(out), file: diag.NewFile(name, ""), states: map[string]bool{}}
	l.in.Buffer(nil, sheet.MaxRowBytes)
	l.out.SetEscapeHTML(false)
	for _, s := range p.States {
		l.states[s.Name] = true
	}
	return l
}

func (l *lines) read() (row, error) {
	for l.in.Scan() {
		l.line++
		text := bytes.Trim(l.in.Bytes(), " \t\r,")
		if len(text) == 0 {
			continue
		}
		l.fields = nil
		if err := json.Unmarshal(text, &l.fields); err != nil {
			why := ""
			if _, ok := errors.AsType[*json.SyntaxError](err); ok {
				why = ": " + err.Error()
			}
			return nil, rowFault{diag.Errorf(l.pos(), "this line is not a JSON object%s", why).
				Remedy(`put each measurement on one line, as in {"%s": …}`, strings.ReplaceAll(Header(l.problem), ",", `": …, "`))}
		}
		for _, key := range []string{"state", "states"} {
			if inner, ok := l.fields[key].(map[string]any); ok {
				delete(l.fields, key)
				maps.Copy(l.fields, inner)
			}
		}
		return l, nil
	}
	switch err := l.in.Err(); err {
	case nil:
		return nil, io.EOF
	case bufio.ErrTooLong:
		return nil, diag.Errorf(l.file.At(l.line+1, 0), "this line is longer than the limit of %d MB", sheet.MaxRowBytes>>20)
	default:
		return nil, infile.Fault(l.file.Name, err)
	}
}

// field finds a key in any letter case, unless several keys would match.
func (l *lines) field(name string) (found any, ok bool) {
	if v, ok := l.fields[name]; ok {
		return v, true
	}
	for key, v := range l.fields {
		key = expr.Normal(key)
		if key == name || strings.EqualFold(key, name) && !l.states[key] {
			if ok {
				return nil, false
			}
			found, ok = v, true
		}
	}
	return found, ok
}

func (l *lines) has(name string) bool {
	_, ok := l.field(name)
	return ok
}

func (l *lines) text(name string) string {
	switch v, _ := l.field(name); v := v.(type) {
	case nil:
		return ""
	case string:
		return strings.TrimSpace(v)
	default:
		text, _ := json.Marshal(v)
		return string(text)
	}
}

func (l *lines) value(name string) (expr.Value, error) {
	text := l.text(name)
	if x, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(x) <= math.MaxFloat64 {
		return expr.Number(x), nil
	}
	return expr.Text(text), nil
}

func (l *lines) pos() diag.Pos { return l.file.At(l.line, 0) }

func (l *lines) write(a answer) {
	var fields []expr.Field
	add := func(name string, v expr.Value) { fields = append(fields, expr.Field{Name: name, Value: v}) }
	if a.stage >= 0 {
		add("stage", expr.Number(float64(a.stage)))
	}
	switch {
	case a.fault != nil:
		message := a.fault.Error()
		if d, ok := errors.AsType[*diag.Diagnostic](a.fault); ok {
			message = d.Message
		}
		add("error", expr.Text(message))
	case a.Controls == nil:
		add("over", expr.Truth(true))
	default:
		controls := make([]expr.Field, len(a.Controls))
		for j, u := range a.Controls {
			c := &l.problem.Controls[j]
			controls[j] = expr.Field{Name: c.Name, Value: c.Value(u)}
		}
		add("controls", expr.Record(controls...))
		if math.Abs(a.Value) <= math.MaxFloat64 {
			add("value", expr.Number(a.Value))
		}
		add("outside", expr.Truth(a.Outside))
		add("feasible", expr.Truth(a.Feasible))
	}
	_ = l.out.Encode(expr.Record(fields...)) // the session's buffer keeps any error
}
