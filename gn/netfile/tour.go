package netfile

import (
	"strconv"

	"gnrun/gn"
	"gnrun/internal/yamlfile"
)

var tourKeys = []string{"title", "text", "at", "step", "show", "charts"}

func (r *reader) tourStop(n *node) gn.TourStop {
	stop := gn.TourStop{Pos: r.Pos(n)}
	if !yamlfile.IsMap(n) {
		stop.Text = r.Text(n, "a stop of the tour")
		return stop
	}
	keys := r.Keys(n, "a stop of the tour", tourKeys...)
	stop.Title, stop.Text = r.Text(keys.Get("title"), "title"), r.Text(keys.Get("text"), "text")
	if at := keys.Get("at"); at != nil {
		stop.At = gn.Ref{Name: r.Name(at, "at"), Pos: r.Pos(at)}
	}
	stop.Show = r.refs(keys.Get("show"), "show")
	stop.Charts = each(r.Items(keys.Get("charts")), func(title *node) string { return r.Text(title, "the title of a chart") })
	if step := keys.Get("step"); step != nil {
		number, err := strconv.ParseInt(step.Value, 10, 64)
		switch {
		case yamlfile.Word(step) == "last":
			stop.Step = new(int64(gn.LastStep))
		case err == nil && number >= 0:
			stop.Step = &number
		default:
			r.Want(step, "step", "a whole number from 0, or last")
		}
	}
	return stop
}

func tourTree(stops []gn.TourStop) *tree {
	tour := &tree{list: true, tall: true}
	for _, stop := range stops {
		t := new(tree).text("title", stop.Title).text("text", stop.Text).text("at", stop.At.Name)
		switch {
		case stop.Step == nil:
		case *stop.Step == gn.LastStep:
			t.text("step", "last")
		default:
			t.text("step", strconv.FormatInt(*stop.Step, 10))
		}
		titles := &tree{list: true}
		for _, title := range stop.Charts {
			titles.text("", title)
		}
		tour.add("", t.some("show", names(stop.Show)).some("charts", titles))
	}
	return tour
}
