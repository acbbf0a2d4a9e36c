package player

import (
	"slices"
	"strconv"
	"testing"

	"gnrun/gn"
	"gnrun/internal/chart"
)

type offering struct{ offer *chart.Offer }

func (o offering) Describe() string    { return "a value" }
func (o offering) Offer() *chart.Offer { return o.offer }

func TestALingeringValueDoesNotCoverALaterOnesChart(t *testing.T) {
	count := func(memory chart.Memory) []chart.Chart {
		memory[len(memory)] = true
		return []chart.Chart{{Kind: chart.Text, Title: "Count", Note: strconv.Itoa(len(memory))}}
	}
	early, late := gn.Wrap(offering{&chart.Offer{Draw: count}}), gn.Wrap(offering{&chart.Offer{Draw: count}})
	var vs values
	var shown []int64
	for _, v := range []gn.Value{early, late, early, late} {
		shown = append(shown, vs.add(gn.Field{Name: "v", Value: v}))
	}
	if !slices.Equal(vs.plots.Chart, []int64{0, 1}) || !slices.Equal(shown, []int64{0, 1, 0, 1}) {
		t.Errorf("got the plots %v and the values %v, want each chart once", vs.plots.Chart, shown)
	}
}
