package plot

import (
	"bytes"
	"encoding/xml"
	"flag"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/plot/vg"

	"gnrun/internal/chart"
)

var keep = flag.String("pictures", "", "a folder to write the test pictures to")

func render(t *testing.T, format string, charts ...chart.Chart) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, format, charts); err != nil {
		t.Fatal(err)
	}
	if *keep != "" {
		if err := os.WriteFile(filepath.Join(*keep, t.Name()+"."+format), out.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}

// texts parses an SVG and returns its text.
func texts(t *testing.T, svg []byte) (found []string) {
	t.Helper()
	if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
		t.Error("the picture has a coordinate that is not finite")
	}
	for d := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := d.Token()
		if err == io.EOF {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			found = append(found, string(text))
		}
	}
}

func sampled(name string, n int, f func(x float64) float64) chart.Series {
	s := chart.Series{Name: name}
	for i := range n {
		s.X, s.Y = append(s.X, float64(i)), append(s.Y, f(float64(i)))
	}
	return s
}

func TestEveryKind(t *testing.T) {
	wait := sampled("wait", 8, func(x float64) float64 { return 2e4 / (1 + x) })
	wait.Error = slices.Repeat([]float64{900}, 8)
	long := sampled("Q-learning", 500, func(x float64) float64 { return -50 - 50*math.Exp(-x/60) + 5*math.Sin(x*x) })
	long.Error = slices.Repeat([]float64{9}, 500)
	maze := chart.Chart{Kind: chart.Grid, Title: "Values and policy", XLabel: "column", YLabel: "row",
		Cells:  [][]float64{{0, -1, -2, -3}, {-1, math.NaN(), -3, -4}, {-2, -3, -4, -5}},
		Labels: [][]string{{"", "←", "←", "←"}, {"↑", "", "↑", "↑"}, {"↑", "←", "←↑", "left"}}}
	charts := []chart.Chart{
		{Kind: chart.Steps, Title: "Подача μ₁", XLabel: "time (h)", YLabel: "u (L/h)", Series: []chart.Series{{X: []float64{0, 5, 10, 15}, Y: []float64{0.2, 2, 0.9}}}},
		{Kind: chart.Line, Title: `</text> & "100%"`, Series: []chart.Series{wait, sampled("a\x01<b>", 8, func(x float64) float64 { return 1e3 * x })}},
		{Kind: chart.Line, Title: "Change", XLabel: "sweep", Log: true, Series: []chart.Series{sampled("", 40, func(x float64) float64 { return math.Pow(0.6, x) })}},
		{Kind: chart.Scatter, Title: "Fit", Diagonal: true, Series: []chart.Series{sampled("", 200, func(x float64) float64 { return x + 9*math.Sin(x) })}},
		{Kind: chart.Line, Title: "Return", Series: []chart.Series{long, sampled("SARSA", 500, func(x float64) float64 { return -25 - 75*math.Exp(-x/90) })}},
		maze,
	}
	found := texts(t, render(t, "svg", charts...))
	for _, want := range []string{"Подача μ₁", "u (L/h)", `</text> & "100%"`, "a<b>", "10⁻⁵", "SARSA", "←↑", "−5"} {
		if !slices.Contains(found, want) {
			t.Errorf("the picture lacks the text %q", want)
		}
	}
	picture, err := png.Decode(bytes.NewReader(render(t, "png", charts...)))
	if err != nil {
		t.Fatal(err)
	}
	seen := map[color.Color]bool{}
	for y := 0; y < picture.Bounds().Dy(); y += 2 {
		for x := 0; x < picture.Bounds().Dx(); x += 2 {
			seen[color.RGBAModel.Convert(picture.At(x, y))] = true
		}
	}
	for _, want := range []color.RGBA{colours[0], colours[1], viridis[0], viridis[8]} {
		if !seen[want] {
			t.Errorf("the PNG lacks the colour %v", want)
		}
	}
}

func TestAwkwardCharts(t *testing.T) {
	var charts []chart.Chart
	var many []chart.Series
	for i := range 40 {
		many = append(many, sampled("series "+strconv.Itoa(i), 3, func(x float64) float64 { return x * float64(i) }))
	}
	for _, y := range [][]float64{nil, {0}, {5, 5 + 1e-14}, {1, math.NaN(), 2, 3}, {-1e308, 1e308, 1e-320}, {1e-200, 1e200}, {32.28, 32.2801}} {
		s := chart.Series{X: []float64{0, 1, 2, 3}, Y: y, Error: []float64{1e-6}}
		charts = append(charts,
			chart.Chart{Kind: chart.Line, Log: true, Diagonal: true, Series: []chart.Series{s}},
			chart.Chart{Kind: chart.Steps, Series: []chart.Series{s, {Y: y}}},
			chart.Chart{Kind: chart.Heat, X: y, Y: []float64{0, 1}, Cells: [][]float64{y, {}}, Series: []chart.Series{s}, XRange: []float64{1, 2}},
			chart.Chart{Kind: chart.Grid, Cells: [][]float64{y, {}}, Labels: [][]string{{"a"}, {"b"}, {"c"}}})
	}
	charts = append(charts, chart.Chart{Kind: chart.Line, Series: many})
	if !slices.Contains(texts(t, render(t, "svg", charts...)), "series 0") {
		t.Error("the legend lacks its first series")
	}
	if *keep != "" {
		render(t, "png", charts...)
	}
}

func TestLongSeriesStaySmall(t *testing.T) {
	s := sampled("", 200_000, math.Sin)
	if size := len(render(t, "svg", chart.Chart{Kind: chart.Line, Series: []chart.Series{s}})); size > 100_000 {
		t.Errorf("the SVG has %d bytes", size)
	}
	spike := []vg.Point{{X: 0, Y: 1}, {X: 0.1, Y: 2}, {X: 0.2, Y: 9}, {X: 0.3, Y: 3}, {X: 0.4, Y: 2}, {X: 5, Y: 1}}
	if diff := cmp.Diff([]vg.Point{spike[0], spike[2], spike[4], spike[5]}, thin(spike)); diff != "" {
		t.Error(diff)
	}
}

func TestTickLabels(t *testing.T) {
	for _, c := range []struct {
		lo, hi float64
		want   []string
	}{
		{-0.25, 0.35, []string{"−0.2", "−0.1", "0", "0.1", "0.2", "0.3"}},
		{32.279, 32.287, []string{"32.28", "32.282", "32.284", "32.286"}},
		{0, 3e-6, []string{"0", "10⁻⁶", "2×10⁻⁶", "3×10⁻⁶"}},
	} {
		var got []string
		for _, tick := range ticks(c.lo, c.hi, false) {
			got = append(got, tick.Label)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOnlyRoundingIsDrawnFlat(t *testing.T) {
	if lo, hi := (span{lo: 1700000000.1, hi: 1700000000.3}).widened(); hi-lo > 1 {
		t.Errorf("two moments of a Unix time got the axis %g to %g", lo, hi)
	}
	if lo, hi := (span{lo: 0.3, hi: 0.30000000000000004}).widened(); hi-lo < 0.01 {
		t.Errorf("a rounding error got the axis %g to %g", lo, hi)
	}
}

func TestLabelsTellCellsApart(t *testing.T) {
	thin := chart.Series{Name: "samples", X: []float64{1, 1000}, Y: []float64{0, 1}, Style: chart.Thin}
	charts := []chart.Chart{
		{Kind: chart.Grid, X: []float64{100.1, 100.4}, Y: []float64{0, 1}, YNames: []string{"dry", "wet"}, Cells: [][]float64{{1, 2}, {3, 4}}},
		{Kind: chart.Line, LogX: true, Note: "a note", Series: []chart.Series{thin, thin}},
		{Kind: chart.Text, Lines: [][]string{{"J = g + J′"}, {"g", "0.25"}}},
	}
	got := texts(t, render(t, "svg", charts...))
	for _, want := range []string{"100.1", "100.4", "wet", "10", "100", "a note", "samples", "J = g + J′", "0.25"} {
		if i := slices.Index(got, want); i < 0 || slices.Contains(got[i+1:], want) {
			t.Errorf("want %q once in %q", want, got)
		}
	}
}
