package study

import (
	"encoding/json"
	"io"
	"slices"

	"gnrun/gn"
	"gnrun/internal/sheet"
)

// WriteCSV writes a row for each setting and measure: the swept parameters, then measure, runs,
// mean, sd, low, high and cut_short, the number of the setting's runs that were stuck or interrupted.
func (r *Result) WriteCSV(w io.Writer) error {
	out := r.table(w, "measure", "runs", "mean", "sd", "low", "high", "cut_short")
	for _, s := range r.Settings {
		cutShort := 0.0
		for _, run := range s.Runs {
			if run.cutShort() {
				cutShort++
			}
		}
		for i, e := range s.Estimates {
			s.startRow(out)
			out.Text(r.Measures[i])
			out.Number(float64(e.Runs), e.Mean, e.SD, e.Low, e.High, cutShort)
			out.EndRow()
		}
	}
	return out.Flush()
}

// WriteRunsCSV writes a row for each run: the swept parameters, replication, stop, the measures and cut_short.
// The rows of studies with different ranges of replications can be put together.
func (r *Result) WriteRunsCSV(w io.Writer) error {
	out := r.table(w, slices.Concat([]string{"replication", "stop"}, r.Measures, []string{"cut_short"})...)
	values := map[string]gn.Value{}
	for _, s := range r.Settings {
		for _, run := range s.Runs {
			s.startRow(out)
			out.Number(float64(run.Number))
			out.Text(string(run.Stop))
			clear(values)
			for _, f := range run.Values {
				values[f.Name] = f.Value
			}
			for _, name := range r.Measures {
				v, ok := values[name]
				if !ok {
					v = gn.Absent
				}
				out.Value(v)
			}
			out.Value(gn.Truth(run.cutShort()))
			out.EndRow()
		}
	}
	return out.Flush()
}

func (r *Replication) cutShort() bool { return r.Stuck || r.Stop == gn.Interrupted }

func (r *Result) table(w io.Writer, columns ...string) *sheet.Writer {
	out := sheet.NewWriter(w)
	for _, axis := range r.Sweep {
		out.Text(axis.Name)
	}
	out.Text(columns...)
	out.EndRow()
	return out
}

func (s *Setting) startRow(out *sheet.Writer) {
	for _, f := range s.Params {
		out.Value(f.Value)
	}
}

// MarshalJSON writes the estimates and every run's values. What is unknown is null.
func (r *Result) MarshalJSON() ([]byte, error) {
	type replication struct {
		Replication int64     `json:"replication"`
		Stop        gn.Ending `json:"stop"`
		CutShort    bool      `json:"cut_short,omitempty"`
		Values      gn.Value  `json:"values"`
	}
	type setting struct {
		Params    gn.Value      `json:"params"`
		Estimates gn.Value      `json:"estimates"`
		Runs      []replication `json:"runs"`
	}
	number := func(name string, x float64) gn.Field { return gn.Field{Name: name, Value: gn.Number(x)} }
	settings := make([]setting, len(r.Settings))
	for i, s := range r.Settings {
		estimates := make([]gn.Field, len(s.Estimates))
		for j, e := range s.Estimates {
			estimates[j] = gn.Field{Name: r.Measures[j], Value: gn.Record(
				number("runs", float64(e.Runs)), number("mean", e.Mean), number("sd", e.SD), number("low", e.Low), number("high", e.High),
			)}
		}
		settings[i] = setting{gn.Record(s.Params...), gn.Record(estimates...), make([]replication, len(s.Runs))}
		for j, run := range s.Runs {
			settings[i].Runs[j] = replication{run.Number, run.Stop, run.cutShort(), gn.Record(run.Values...)}
		}
	}
	return json.Marshal(struct {
		Net         string    `json:"net"`
		Seed        uint64    `json:"seed"`
		Confidence  float64   `json:"confidence"`
		Interrupted bool      `json:"interrupted"`
		Notes       []string  `json:"notes,omitempty"`
		Settings    []setting `json:"settings"`
	}{r.Net, r.Seed, Confidence, r.Interrupted, r.Notes, settings})
}
