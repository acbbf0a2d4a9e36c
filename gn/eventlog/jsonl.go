// Package eventlog writes the steps of a run to a stream, for other programs to read.
//
// JSONLines holds everything that happened. Cases is the table that process-mining tools take.
// Give either one's Observe method to a run, and call Flush when the run ends.
package eventlog

import (
	"io"
	"strconv"

	"gnrun/gn"
	"gnrun/internal/expr"
)

const format = "gnrun-events"

// chunk is how much is gathered for one write.
const chunk = 1 << 17

// JSONLines writes a line that gives the format's version, and then a JSON object a line for each
// firing, each token that moved or stayed, and each arrival. docs/commands.md lists the keys.
//
// The lines are put together by hand, as encoding/json would be several times slower than the engine.
type JSONLines struct {
	w    io.Writer
	buf  []byte
	when []byte // the start of each line of the step at hand
}

// NewJSONLines starts the log of a run of net.
func NewJSONLines(w io.Writer, net *gn.Net) *JSONLines { return newJSONLines(w, net, 0) }

func newJSONLines(w io.Writer, net *gn.Net, movesBefore int64) *JSONLines {
	b := text(make([]byte, 0, 2*chunk), `{"format":`, format)
	b = strconv.AppendInt(append(b, `,"version":`...), gn.EventVersion, 10)
	b = text(b, `,"net":`, net.Name)
	if movesBefore > 0 {
		b = strconv.AppendInt(append(b, `,"moves_before":`...), movesBefore, 10)
	}
	return &JSONLines{w: w, buf: append(b, "}\n"...)}
}

// Observe adds a step.
func (l *JSONLines) Observe(s *gn.Step) error {
	l.when = strconv.AppendInt(append(l.when[:0], `{"step":`...), s.Step, 10)
	l.when = gn.Number(s.Time).AppendJSON(append(l.when, `,"time":`...))
	for i := range s.Firings {
		f := &s.Firings[i]
		l.buf = firing(l.buf, l.when, f)
		for j := range f.Routes {
			if err := l.keep(route(l.buf, l.when, f.Transition, &f.Routes[j])); err != nil {
				return err
			}
		}
	}
	for i := range s.Arrivals {
		if err := l.keep(arrival(l.buf, l.when, &s.Arrivals[i])); err != nil {
			return err
		}
	}
	return l.keep(l.buf)
}

func (l *JSONLines) keep(buf []byte) error {
	l.buf = buf
	if len(buf) < chunk {
		return nil
	}
	return l.Flush()
}

// Flush writes what is still held back.
func (l *JSONLines) Flush() error {
	_, err := l.w.Write(l.buf)
	l.buf = l.buf[:0]
	return err
}

func firing(b, when []byte, f *gn.Firing) []byte {
	b = text(append(b, when...), `,"event":"fire","transition":`, f.Transition)
	b = texts(b, `,"marked":`, f.Marked)
	b = fields(b, `,"action":`, f.Action)
	return append(b, "}\n"...)
}

func route(b, when []byte, transition string, r *gn.Route) []byte {
	b = append(b, when...)
	if len(r.To) > 0 {
		b = text(b, `,"event":"move","transition":`, transition)
	} else {
		b = text(b, `,"event":"stay","transition":`, transition)
		b = text(b, `,"why":`, string(r.Stayed))
	}
	b = strconv.AppendInt(append(b, `,"token":`...), r.Token, 10)
	b = text(b, `,"name":`, r.Name)
	b = text(b, `,"from":`, r.From)
	b = texts(b, `,"to":`, r.To)
	b = group(b, `,"cells":`, "{}", r.Cells, func(b []byte, c gn.Outcome) []byte {
		return text(text(b, "", c.To), ":", string(c.Verdict))
	})
	var short []gn.Outcome
	for _, c := range r.Cells {
		if c.Lacks != "" {
			short = append(short, c)
		}
	}
	b = group(b, `,"lacks":`, "{}", short, func(b []byte, c gn.Outcome) []byte { return text(text(b, "", c.To), ":", c.Lacks) })
	b = fields(b, `,"predicates":`, r.Predicates)
	return append(b, "}\n"...)
}

func arrival(b, when []byte, a *gn.Arrival) []byte {
	b = append(b, when...)
	if a.Entered {
		b = text(b, `,"event":"enter","place":`, a.Place)
	} else {
		b = text(b, `,"event":"arrive","place":`, a.Place)
	}
	b = strconv.AppendInt(append(b, `,"token":`...), a.Token.ID, 10)
	b = text(b, `,"name":`, a.Token.Name)
	b = group(b, `,"parents":`, "[]", a.Parents, func(b []byte, id int64) []byte { return strconv.AppendInt(b, id, 10) })
	if a.Token.Priority != 0 {
		b = gn.Number(a.Token.Priority).AppendJSON(append(b, `,"priority":`...))
	}
	if a.Token.Ready > 0 {
		b = strconv.AppendInt(append(b, `,"ready":`...), a.Token.Ready, 10)
	}
	if a.Token.Delayed {
		b = gn.Number(a.Token.Until).AppendJSON(append(b, `,"until":`...))
	}
	b = group(b, `,"holds":`, "{}", a.Token.Holds, func(b []byte, h gn.Hold) []byte {
		return strconv.AppendInt(append(text(b, "", h.Pool), ':'), h.Units, 10)
	})
	b = fields(b, `,"chars":`, a.Token.Chars)
	b = texts(b, `,"written":`, a.Written)
	if a.Dropped {
		b = append(b, `,"dropped":true`...)
	}
	return append(b, "}\n"...)
}

func text(b []byte, key, s string) []byte { return expr.AppendJSONString(append(b, key...), s) }

func texts(b []byte, key string, list []string) []byte {
	return group(b, key, "[]", list, expr.AppendJSONString)
}

func fields(b []byte, key string, list []gn.Field) []byte {
	if len(list) == 0 {
		return b
	}
	return expr.AppendJSONFields(append(b, key...), list)
}

// group appends key and the items between brackets, or nothing if there are no items.
func group[T any](b []byte, key, brackets string, items []T, add func([]byte, T) []byte) []byte {
	if len(items) == 0 {
		return b
	}
	b = append(append(b, key...), brackets[0])
	for _, item := range items {
		b = append(add(b, item), ',')
	}
	b[len(b)-1] = brackets[1]
	return b
}
