package netfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/gn/internal/netwalk"
	"gnrun/internal/diag"
	"gnrun/internal/expr"
	"gnrun/internal/infile"
	"gnrun/internal/sheet"
)

// Limits on a net's tables.
const (
	maxRows  = 5_000_000  // in each
	maxCells = 30_000_000 // in all
)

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

// table reads the CSV file that n names. If it cannot, it notes why and returns an empty table.
func (t *tables) table(n *node) *gn.Table {
	file := t.Text(n, "from")
	if table := t.read[file]; table != nil {
		return table
	}
	table := &gn.Table{File: file}
	t.read[file] = table
	faults, local := len(t.Faults), infile.Slashed(file)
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
			t.Errorf(n, "%s: %s", name, d.Message).Remedy("from names a CSV file in the net's folder, and no link may lead out of it")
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
	at, faults := in.Column("at"), len(t.Faults)
	for len(t.Faults) < faults+diag.MaxShown {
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
	if err := strayRow(table); err != nil && len(t.Faults) == faults {
		return err
	}
	for i, name := range table.Columns {
		if slices.Contains(t.known, name) {
			t.Faults.Add(strayText(table, i))
		}
	}
	return nil
}
