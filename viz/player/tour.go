package player

import "gnrun/gn"

// A tourStop is a gn.TourStop with its names resolved. The page finds its frame.
type tourStop struct {
	Title  string   `json:"title"`
	Text   string   `json:"text"`
	Step   *int64   `json:"step,omitempty"`
	At     *part    `json:"at,omitempty"`
	Show   []part   `json:"show"`
	Charts []string `json:"charts"`
}

type part struct {
	Kind  string `json:"kind"`
	Index int    `json:"index"`
}

func (o *outline) tour(stops []gn.TourStop) (tour []tourStop) {
	for _, stop := range stops {
		out := tourStop{Title: stop.Title, Text: stop.Text, Step: stop.Step, Charts: stop.Charts}
		if stop.At.Name != "" {
			out.At = new(o.part(stop.At.Name))
		}
		for _, ref := range stop.Show {
			out.Show = append(out.Show, o.part(ref.Name))
		}
		tour = append(tour, out)
	}
	return tour
}

func (o *outline) part(name string) part {
	if i, ok := o.transitions[name]; ok {
		return part{"transition", i}
	}
	return part{"place", o.places[name]}
}
