package engine

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"gnrun/gn/internal/event"
	"gnrun/gn/internal/stats"
	"gnrun/internal/expr"
)

// MarshalJSON writes the result as `gnrun run --json` prints it.
func (res *Result) MarshalJSON() ([]byte, error) {
	var b bytes.Buffer
	err := res.writeJSON(&b, func(place int) iter.Seq[event.Token] { return slices.Values(res.Places[place].Tokens) })
	return b.Bytes(), err
}

// WriteJSON writes res, the run's latest Result, as MarshalJSON would with every token listed.
// It takes the tokens from the run one at a time.
func (r *Run) WriteJSON(w io.Writer, res *Result) error {
	v := r.view(r.prog.Layout)
	var fields []expr.Field
	return res.writeJSON(w, func(place int) iter.Seq[event.Token] {
		return func(yield func(event.Token) bool) {
			for t := range v.ordered(&r.places[place]) {
				token := v.export(&r.places[place], t, fields[:0])
				fields = token.Chars
				if !yield(token) {
					return
				}
			}
		}
	})
}

func (res *Result) writeJSON(to io.Writer, tokens func(place int) iter.Seq[event.Token]) error {
	rest, err := json.Marshal(struct {
		Waits    []Wait       `json:"waits,omitempty"`
		Stranded []string     `json:"stuck,omitempty"`
		Notes    []string     `json:"notes,omitempty"`
		Stats    *stats.Stats `json:"stats,omitempty"`
	}{res.Waits, res.Stranded, res.Notes, res.Stats})
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(to, 1<<16)
	b := fmt.Appendf(nil, `{"stop":%q,"step":%d,"time":%s,"moves":%d,"report":`, res.Stop, res.Step, expr.Number(res.Time), res.Moves)
	b = append(expr.AppendJSONFields(b, res.Report), `,"places":{`...)
	for i, p := range res.Places {
		b = append(expr.AppendJSONString(comma(b, i > 0), p.Name), `:{"entered":`...)
		b = append(strconv.AppendInt(b, p.Entered, 10), `,"tokens":[`...)
		more := false
		for t := range tokens(i) {
			b = expr.AppendJSONString(append(comma(b, more), `{"name":`...), t.Name)
			b = append(expr.AppendJSONFields(append(b, `,"chars":`...), t.Chars), '}')
			w.Write(b)
			b, more = b[:0], true
		}
		b = append(b, "]}"...)
	}
	w.Write(append(comma(append(b, '}'), len(rest) > len("{}")), rest[1:]...))
	return w.Flush()
}

func comma(b []byte, needed bool) []byte {
	if needed {
		return append(b, ',')
	}
	return b
}
