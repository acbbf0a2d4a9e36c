package control

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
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
	known   []string // stage, time and the states
	fields  map[string]json.RawMessage
}

func newLines(p *ndp.Problem, name string, in io.Reader, out io.Writer) *lines {
	l := &lines{problem: p, in: bufio.NewScanner(in), out: json.NewEncoder(out), file: diag.NewFile(name, "")}
	l.known, l.fields = []string{"stage", "time"}, map[string]json.RawMessage{}
	l.in.Buffer(nil, sheet.MaxRowBytes)
	l.out.SetEscapeHTML(false)
	for _, s := range p.States {
		l.known = append(l.known, s.Name)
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
		if text[0] != '{' || !json.Valid(text) {
			why := ""
			if err := json.Unmarshal(text, new(any)); err != nil {
				why = ": " + err.Error()
			}
			return nil, rowFault{diag.Errorf(l.pos(), "this line is not a JSON object%s", why).
				Remedy(`put each measurement on one line, as in {"%s": …}`, strings.ReplaceAll(Header(l.problem), ",", `": …, "`))}
		}
		if err := l.take(text); err != nil {
			return nil, rowFault{err}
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

// take makes a JSON object the current row. The states may be in an object of their own.
func (l *lines) take(object []byte) error {
	keys, values := members(object)
	var others []string
	for i, key := range keys {
		innerKeys, innerValues := members(values[i])
		if (key == "state" || key == "states") && innerKeys != nil {
			keys[i] = ""
			keys, values = append(keys, innerKeys...), append(values, innerValues...)
		} else {
			others = append(others, innerKeys...)
		}
	}
	clear(l.fields)
	for i, name := range sheet.Match(keys, l.known) {
		switch {
		case !slices.Contains(l.known, name):
			others = append(others, name)
		case l.has(name):
			return diag.Errorf(l.pos(), "this row gives %s twice", name).Remedy("remove one")
		default:
			l.fields[name] = values[i]
		}
	}
	if l.has("stage") || l.has("time") {
		return nil
	}
	return checkUntimed(l.problem, l.pos(), "key", others)
}

// members lists what valid JSON holds, if it is an object. A map would hide a key that is there twice.
func members(object []byte) (keys []string, values []json.RawMessage) {
	if object[0] != '{' {
		return nil, nil
	}
	in := json.NewDecoder(bytes.NewReader(object))
	_, err := in.Token()
	for err == nil && in.More() {
		var value json.RawMessage
		key, _ := in.Token()
		err = in.Decode(&value)
		keys, values = append(keys, fmt.Sprint(key)), append(values, value)
	}
	return keys, values
}

func (l *lines) has(name string) bool { return l.fields[name] != nil }

func (l *lines) text(name string) string {
	var text string // stays empty for null
	if json.Unmarshal(l.fields[name], &text) != nil {
		return string(l.fields[name])
	}
	return strings.TrimSpace(text)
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
