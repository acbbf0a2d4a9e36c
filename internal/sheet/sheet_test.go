package sheet

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"gnrun/internal/expr"
)

// dump writes a table as its header and rows, separated by slashes.
func dump(r *Reader, err error) (string, error) {
	if err != nil {
		return "", err
	}
	out := strings.Join(r.Columns, " ")
	for {
		if err := r.Next(); errors.Is(err, io.EOF) {
			return out, nil
		} else if err != nil {
			return "", err
		}
		out += " /"
		for i := range r.Columns {
			v, err := r.Value(i)
			if err != nil {
				return "", err
			} else if v == expr.Missing {
				out += " _"
			} else {
				out += " " + v.String()
			}
		}
	}
}

func TestSavedForms(t *testing.T) {
	const clean, want = "at,unit_price\n0,1.5\n2,-1234.25\n", "at unit_price / 0 1.5 / 2 -1234.25"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("at\tunit_price\r\n0\t1,5\r\n2\t-1234,25\r\n")
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, strings.TrimSpace(clean),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", "\r\r\n"),
		strings.ReplaceAll(clean, ",", " , "), strings.ReplaceAll(clean, ",", "|"), strings.ReplaceAll(clean, "\n", ",,\n,,,\n"),
		"AT;Unit Price\n0;1,5\n2;-1.234,25\n",
		"sep=;\nat;unit_price\n0;1,50\n2;−1\u00a0234,25\n",
		"at,unit_price\n0,\"1,5\"\n2,\"-1234,25\"\n",
		"\"at\",\"unit_price\"\n\"0\",\"150%\"\n\"2\",\"-1,234.25\"\n",
		"Prices, in euros, for 2024\n\n" + clean,
		"Prices;;\nYear;2024;\n;;\n;at;unit_price\n;0;1,5\n;2;-1234,25\n",
		",at,unit_price\n1,0,1.5\n2,2,-1.23425E+03\n",
		"at,unit_price\n0,1.5\n\ufeffat,unit_price\n2,-1234.25\n",
	} {
		if got, err := dump(Parse("f", []byte(text), "at", "unit_price")); got != want {
			t.Errorf("Parse(%q): got %q, %v", text, got, err)
		}
		if got, err := dump(NewReader("f", strings.NewReader(text), "at", "unit_price")); got != want {
			t.Errorf("NewReader(%q): got %q, %v", text, got, err)
		}
	}
}

func TestTables(t *testing.T) {
	for text, want := range map[string]string{
		"x\n1,5\n2\n":                       "x / 1.5 / 2",
		"Title\nx\n1\n":                     "x / 1",
		"Title\n\na;b\nu;v\n":               "a b / 'u' 'v'",
		"a,b\nx,y\n":                        "a b / 'x' 'y'",
		"Orders, May, 2024\nid,x\n1,2\n":    "id x / 1 2",
		"x\ny\nx\n":                         "x / 'y' / 'x'",
		"x,y\n1,2\n# after lunch\n#red,3\n": "x y / 1 2 / '#red' 3",
		"X,x\n1,2\n":                        "X x / 1 2",
		"x,y\n1.234,TRUE\n,\"a,\nb\"\n5\n":  `x y / 1.234 true / _ 'a,\nb' / 5 _`,
		"x;y\n1,234;2\n0,5;3\n":             "x y / 1.234 2 / 0.5 3",
		"x;y\n1.234;1.234,5\n":              "x y / 1234 1234.5",
		"x,y\n\"1,234\",\"1,234,567\"\n":    "x y / 1234 1234567",
		"x,y\nNaN,1.2.2024\n":               "x y / 'NaN' '1.2.2024'",
		"kind\na\nx\nb\n":                   "kind / 'a' / 'x' / 'b'",
		"a,b\nu,v\nx,w\nu,u\n":              "a b / 'u' 'v' / 'x' 'w' / 'u' 'u'",
		"x,y\n1,2\n# noon,\n3,4\n":          "x y / 1 2 / 3 4",
		"Year,2024\nid,x\n1,2\n":            "id x / 1 2",
		"Arrivals, May\nid,x\na,08:30\n":    "id x / 'a' '08:30'",
		"a,b\nu,1\nx,w\nu,2\n":              "a b / 'u' 1 / 'x' 'w' / 'u' 2",
		"x\nid,x\n1,2\n":                    "id x / 1 2",
		"# made today\nkind\na\n":           "kind / 'a'",
		"x,y\n#12\n":                        "x y / '#12' _",
		"x,y\n5\" pipe,2\n":                 "f:2: a quote in this row is not closed, or is in the middle of a cell",

		"x;y\n1.234;2\n":       `f:2:1: in 1.234, the "." may mark decimals or thousands`,
		"x,y\n2.5,\"1,234\"\n": `f:2:5: in 1,234, the "," may mark decimals or thousands`,
		"x,y\n1,5,2\n":         `f:2:5: the header has no name for the cell "2"`,
		"x,y\n\"a,1\nb,2\n":    "f:2: a quote in this row is not closed, or is in the middle of a cell",
		"1,2\n3,4\n":           "f:1:1: the first row holds numbers, not the names of the columns",
		"x,y,y\n":              `f:1:5: two columns are named "y"`,
		"\n,,\n":               "f: the table is empty",
		"x\ncaf\xe9\n":         "f:2: this is not UTF-8 text",
		"x\n" + strings.Repeat("a", 2*MaxRowBytes): "f: a row is longer than the limit of 1 MB",
	} {
		got, err := dump(Parse("f", []byte(text), "x"))
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), "\n")
			got, _, _ = strings.Cut(got, "; ")
		}
		if got != want {
			t.Errorf("%.40q: got %q, want %q", text, got, want)
		}
	}
}

// A typist fails the test if it is read before the answer to its last line.
type typist struct {
	t    *testing.T
	line string
}

func (p *typist) Read(b []byte) (int, error) {
	if p.line == "" {
		p.t.Fatal("the reader waits for a line that it does not need")
	}
	n := copy(b, p.line)
	p.line = p.line[n:]
	return n, nil
}

func TestAStreamAnswersAtOnce(t *testing.T) {
	in := &typist{t, "level\n"}
	r, err := NewReader("f", in, "level")
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]float64{"1\n": 1, "2,5\r\n": 2.5} {
		in.line = line
		if err := r.Next(); err != nil {
			t.Fatal(err)
		}
		if got, err := r.Number(0); got != want {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestAnOpenQuoteSpoilsOneRowOfAStream(t *testing.T) {
	in := &typist{t, "level,note\n"}
	r, _ := NewReader("f", in, "level")
	in.line = "1,\"oops\n"
	if err := r.Next(); err == nil || !strings.HasPrefix(err.Error(), "f:2: a quote") {
		t.Errorf("got %v, want an error about the quote", err)
	}
	in.line = "2,fine\n"
	if err := r.Next(); err != nil || r.Text(0) != "2" || r.Pos(0).Line != 3 {
		t.Errorf("got %v, want the next row", err)
	}
}

// Whatever the cells hold, and whichever names are known, a clean table keeps all its rows.
func TestNoRowIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.SampledFrom([]string{"x", "at", "X", "urgent", "#1", "# a", "a;x", "x|b", "a,x", "two\nlines", `5"`, "sep=;"})
		columns := rapid.IntRange(2, 4).Draw(t, "columns")
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, columns, columns), 1, 6).Draw(t, "rows")
		header := []string{"kind", "b", "c", "d"}[:columns]
		var b strings.Builder
		w := NewWriter(&b)
		for _, row := range append([][]string{header}, rows...) {
			w.Text(row...)
			_ = w.EndRow()
		}
		_ = w.Flush()
		r, err := Parse("f", []byte(b.String()), "at", "x", rapid.SampledFrom([]string{"kind", "other"}).Draw(t, "known"))
		if err != nil {
			t.Fatalf("%q: %v", b.String(), err)
		}
		for _, row := range rows {
			if err := r.Next(); err != nil || !slices.Equal(r.Columns, header) || r.Text(columns-1) != row[columns-1] {
				t.Fatalf("%q: got the columns %q and %v", b.String(), r.Columns, err)
			}
		}
	})
}

func TestStamps(t *testing.T) {
	for want, cells := range map[string][]string{
		"2026-02-20 00:00:00":   {"2026-02-20", "2026/2/20", "20.02.2026", "20. 2. 2026", "20.02.26", "20/02/2026", "20-02-2026", "20 Feb 2026", "20-FEB-26", "February 20, 2026", "2026-02-20 12:00 AM"},
		"2026-02-20 13:05:00":   {"2026-02-20T13:05", "2026-02-20 13:05:00Z", "2026-02-20T15:35:00+02:30", "2026-02-20T09:35-0330", "20 Feb 2026, 1:05 pm"},
		"1970-01-01 08:30:01.5": {"8:30:01.5", "08:30:01,500", "8:30:01.5 a.m."},
		"1970-01-02 01:10:00":   {"25:10"},
		"0001-01-01 00:00:00":   {"02/20/2026", "30.02.2026", "12.5", "8:61", "13:00 pm", "soon", "", "26-02-20", "08:30-09:00"},
	} {
		for _, cell := range cells {
			s, ok := ReadStamp(cell)
			if !ok {
				s = Stamp{}
			}
			if s.DayFirst.Format("2006-01-02 15:04:05.999") != want {
				t.Errorf("%q: got %v, want %s", cell, s.DayFirst, want)
			}
		}
	}
}

func TestFormulasStayText(t *testing.T) {
	var b strings.Builder
	w := NewWriter(&b)
	w.Text("=1+1", "@x", "-a", " +b", "'=c", "a;=b", "it's")
	w.Number(-1.5, math.NaN())
	w.Value(expr.Numbers([]float64{1, 2}))
	if err := errors.Join(w.EndRow(), w.Flush()); err != nil {
		t.Fatal(err)
	}
	if want := `'=1+1,'@x,'-a,' +b,''=c,"a;=b",it's,-1.5,,"[1, 2]"` + "\n"; b.String() != want {
		t.Errorf("got %s, want %s", b.String(), want)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, text := rapid.Float64().Draw(t, "x"), rapid.StringMatching(`[-=+@'"a,;α]([-=a,;"\t\n ]*[a"])?`).Draw(t, "text")
		var b strings.Builder
		b.WriteString("x,text\n")
		w := NewWriter(&b)
		w.Number(x)
		w.Text(text)
		_, _ = w.EndRow(), w.Flush()
		r, err := Parse("f", []byte(b.String()), "x", "text")
		if err != nil || r.Next() != nil {
			t.Fatalf("cannot read %q: %v", b.String(), err)
		}
		if got, err := r.Number(0); got != x || r.Text(1) != text {
			t.Fatalf("got %v and %q from %q: %v", got, r.Text(1), b.String(), err)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("sep=;\nTitle\n;x;\"Y\"\n;1.234,5;'=a\n;5%;\"b\r\nc\"\n")
	f.Add("x,y\n1.234,\"1,234\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, whole := dump(Parse("f", []byte(text), "x"))
		_, stream := dump(NewReader("f", strings.NewReader(text), "x"))
		for _, err := range []error{whole, stream} {
			if err != nil && !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("an error has no position: %v", err)
			}
		}
	})
}

func BenchmarkStream(b *testing.B) {
	text := "state,action,next,probability,reward\n" + strings.Repeat("12345,left,12346,0.25,-1.5\n", 100_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r, _ := NewReader("f", strings.NewReader(text), "state")
		for r.Next() == nil {
			_, _ = r.Number(3)
			_, _ = r.Number(4)
		}
	}
}
