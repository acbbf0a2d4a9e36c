package netfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/internal/diag"
	"gnrun/internal/expr"
	"gnrun/internal/infile"
	"gnrun/internal/netwalk"
	"gnrun/internal/sheet"
)

// Limits on a net's tables.
const (
	maxRows  = 5_000_000  // in each
	maxCells = 30_000_000 // in all
)

func (r *reader) entries(net *gn.Net, items []*node) {
	files := map[int]*node{}
	for i, item := range items {
		faults := len(r.Faults)
		keys := r.Keys(item, "a token", tokenKeys...)
		place := keys.Get("place")
		entry := gn.Entry{
			Place:    gn.Ref{Name: r.Name(place, "place"), Pos: r.Pos(place)},
			Name:     r.Text(keys.Get("name"), "name"),
			Priority: r.expr(keys, "priority"),
			Chars:    r.Record(keys.Get("chars"), "chars"),
			Set:      r.assigns(keys, "set"),
			At:       r.expr(keys, "at", "start", "clock.start"),
			Every:    r.expr(keys, "every", "never", "none"),
			When:     r.expr(keys, "when"),
			Pos:      r.Pos(item),
		}
		if count := keys.Get("count"); !r.is(count, "none", "forever") || !entry.Every.Given() && !entry.When.Given() {
			entry.Count = r.Expr(count, "count")
		}
		if entry.Place.Name == "" {
			if len(r.Faults) == faults {
				r.Errorf(item, "this token has no place").Remedy("add place: and the name of one")
			}
			entry.Place = gn.Ref{Name: "?", Pos: r.Void()}
		}
		if from := keys.Get("from"); from != nil {
			files[i] = from
		}
		net.Tokens = append(net.Tokens, entry)
	}
	if len(files) == 0 {
		return
	}
	t := tables{reader: r, known: columnNames(net), read: map[string]*gn.Table{}}
	for i := range net.Tokens {
		if from := files[i]; from != nil {
			net.Tokens[i].From = t.table(from)
		}
	}
}

// columnNames lists what a column may be meant as, if its header has another letter case:
// at, and the characteristics that the net names.
func columnNames(net *gn.Net) []string {
	names := []string{"at"}
	other := map[string]bool{"time": true, "step": true, "index": true, "at": true}
	for _, p := range net.Params {
		other[p.Name] = true
	}
	for _, p := range net.Predicates {
		other[p.Name] = true
	}
	for name := range netwalk.Names(net) {
		if !other[name] {
			other[name], names = true, append(names, name)
		}
	}
	return names
}

type tables struct {
	*reader
	known []string
	read  map[string]*gn.Table
	cells int
}

// tablePath takes a path as written on any system.
func tablePath(from string) string { return path.Clean(strings.ReplaceAll(from, `\`, "/")) }

// table reads the CSV file that n names. If it cannot, it notes why and returns an empty table.
func (t *tables) table(n *node) *gn.Table {
	file := t.Text(n, "from")
	if table := t.read[file]; table != nil {
		return table
	}
	table := &gn.Table{File: file}
	t.read[file] = table
	faults, local := len(t.Faults), tablePath(file)
	switch {
	case file == "":
		t.Errorf(n, "from names no file").Remedy("give a CSV file beside the net")
	case !fs.ValidPath(local) || strings.Contains(local, ":"):
		t.Errorf(n, "%s is outside the net's folder", file).Remedy("a net reads only files beside it, or in folders below it")
	case t.dir.fsys == nil:
		t.Errorf(n, "cannot read %s, as the net's folder is not available", file).Remedy("load the net from a file")
	default:
		name := filepath.Join(t.dir.name, local)
		data, err := infile.ReadFS(t.dir.fsys, local, name)
		if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
			t.Errorf(n, "%s: %s", name, d.Message).Remedy("from names a CSV file in the net's folder")
		} else {
			t.Faults.Add(t.rows(table, name, data))
		}
	}
	if len(t.Faults) > faults && table.Columns == nil {
		table.Columns = t.known // any of them may be in the table, so none is reported as unknown
	}
	return table
}

func (t *tables) rows(table *gn.Table, name string, data []byte) error {
	lines := max(bytes.Count(data, []byte("\n")), bytes.Count(data, []byte("\r")))
	if lines > maxRows {
		return diag.Errorf(diag.NewFile(name, "").At(0, 0), "the table has more than %d rows", maxRows)
	}
	in, err := sheet.Parse(name, data, t.known...)
	if err != nil {
		return err
	}
	if t.cells += lines * len(in.Columns); t.cells > maxCells {
		return diag.Errorf(in.Header, "the net's tables have more than %d cells", maxCells)
	}
	table.Columns, table.Rows = in.Columns, make([]gn.TableRow, 0, lines)
	at := in.Column("at")
	for limit := len(t.Faults) + diag.MaxShown; len(t.Faults) < limit; {
		if err := in.Next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Faults.Add(err)
			continue
		}
		row := gn.TableRow{Values: make([]gn.Value, len(in.Columns)), Pos: in.Pos(0)}
		for i := range row.Values {
			if i == at && in.Text(i) != "" {
				var x float64
				x, err = in.Number(i)
				row.Values[i] = expr.Number(x)
			} else {
				row.Values[i], err = in.Value(i)
			}
			t.Faults.Add(err)
		}
		table.Rows = append(table.Rows, row)
	}
	for i, name := range table.Columns {
		if slices.Contains(t.known, name) {
			t.Faults.Add(strayText(table, i))
		}
	}
	return nil
}

var (
	dressedNumber = regexp.MustCompile(`^(\([\d.,]+\)|[\d.,]+-|-?\p{Sc} ?-?[\d.,]+|-?[\d., ]+\p{Sc})$`)
	noNumber      = regexp.MustCompile(`^(?i:#.*|n/?a|nan|null|none|-?inf(inity)?|[-–—?]|.*\d[.,]\d.*)$`)
)

// strayText reports the first cell of a column that was meant as a number but is text,
// which the net would silently find unequal to every number.
func strayText(table *gn.Table, column int) error {
	numbers := 0
	for _, row := range table.Rows {
		if _, ok := row.Values[column].Number(); ok {
			numbers++
		}
	}
	for _, row := range table.Rows {
		v := row.Values[column]
		if text, ok := v.Text(); ok && (dressedNumber.MatchString(text) || 2*numbers >= len(table.Rows) && noNumber.MatchString(text)) {
			return diag.Errorf(row.Pos.Within(text, 0), "got %s for %s, want a number", v.Short(), table.Columns[column]).Under(text).
				Remedy("write it like -1234.5, with no unit, or leave the cell empty")
		}
	}
	return nil
}
