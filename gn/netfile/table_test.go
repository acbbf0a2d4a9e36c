package netfile

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"gnrun/gn"
)

// withTables loads a net that reads w and joins on key, with an entry for each table.
func withTables(unit string, texts ...string) (*gn.Net, error) {
	files := fstest.MapFS{}
	net := fmt.Sprintf("clock: {unit: %q}\ntransitions: {Z: {join: key, matrix: {a: {urgent: w > count(urgent)}}}}\ntokens:\n", unit)
	for i, text := range texts {
		files[fmt.Sprint(i, ".csv")] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, " / ", "\n"))}
		net += fmt.Sprintf("  - {place: a, from: %d.csv}\n", i)
	}
	files["n.gn.yaml"] = &fstest.MapFile{Data: []byte(net)}
	return LoadFS(files, "n.gn.yaml")
}

func TestTableValues(t *testing.T) {
	for _, c := range []struct{ unit, tables, want string }{
		{"", "at (min),W [kg] / 30,4", "[at w] [30, 4]"},
		{"min", "At (hours) / 0.5 / 2", "[at] [30] [120]"},
		{"", "at (h) / 1 & at (min) / 90", "[at] [1] [at] [1.5]"},
		{"min", "at (shifts) / 1", "not a unit of time"},
		{"", "at (date) / 46073 / 46074.5", "has no dates"},
		{"h", "at (date) / 2026-02-20 / 2026-02-21", "[at] [0] [24]"},
		{"s", "at (mm:ss) / 08:30 / 09:10", "hours and minutes"},
		{"s", "at (min) / 08:30 / 09:10", "hours and minutes"},
		{"min", "at (hh:mm:ss) / 08:30:00 / 09:10:30", "[at] [0] [40.5]"},
		{"min", "at / 08:30-09:00 / 09:00-10:00", "want a number, a date"},
		{"h", "at;w / 20.2.2026 г. 8:30;1 / 21.2.2026 г. 9:00 ч.;1,5", "[at w] [0, 1] [24.5, 1.5]"},
		{"min", "at,w / 18:00,1 / ,2 / 06:00,3", "or on the next"},
		{"", "# at,w / 4,1", "[at w] [4, 1]"},
		{"fortnight", "at / 1", "not a unit of time"},
		{"", "at,w / 08,1 / 09,2", "[at w] [8, 1] [9, 2]"},
		{"", "at / 1 / soon", "0.csv:3:1: got 'soon' for at"},

		{"min", "at / 10:05 / 8:30 / 25:00", "[at] [95] [0] [990]"},
		{"h", "at / 2026-02-21 / 2026-02-21 06:00 & at / 20.02.2026", "[at] [24] [30] [at] [0]"},
		{"h", "at / 2026-03-29T00:00+01:00 / 2026-03-29T12:00+02:00", "[at] [0] [11]"},
		{"day", "at / 03/02/2026 / 13/02/2026", "[at] [0] [10]"},
		{"day", "at / 02/03/2026 / 02/13/2026", "[at] [0] [10]"},
		{"day", "at / 02/03/2026 / 02/04/2026", "the day or the month"},
		{"day", "at / 13/02/2026 / 02/13/2026", "like those before it"},
		{"day", "at / 2026-02-20 & at / 08:30", "like those before it"},
		{"day", "at / 2026-02-20 / 3", "like those before it"},
		{"min", "at / 23:50 / 00:10", "or on the next"},
		{"", "at / 2026-02-20", "the clock has no unit"},

		{"", "id / 007 / 7 & id / 7", "[id] ['007'] ['7'] [id] ['7']"},
		{"", "id / 12345678901234567890 / 1", "[id] ['12345678901234567890'] ['1']"},
		{"", "key,w / 1.10,1.10 & key,w / 1.1,1.1", "[key w] ['1.10', 1.1] [key w] ['1.1', 1.1]"},
		{"", "key / 1 / 2 / 1", "[key] [1] [2] [1]"},
		{"", "kind / routine /  / urgent / 7", "[kind] ['routine'] ['urgent'] [7]"},

		{"", "name,w / a,1 / b,2 / c,3", "[name w] ['a', 1] ['b', 2] ['c', 3]"},
		{"", "at,w / 1,1 / 2,2 / 3,3", "[at w] [1, 1] [2, 2] [3, 3]"},
		{"", "w,loss / 1,total / 2,part / 4,total", "[w loss] [1, 'total'] [2, 'part'] [4, 'total']"},
		{"", "id,w / 1,5 / 2,7 / 3,", "[id w] [1, 5] [2, 7] [3, nothing]"},
		{"", "name,w / Total,4 / Shell,2 / Total Energies,3", "[name w] ['Total', 4] ['Shell', 2] ['Total Energies', 3]"},
		{"", "name,w / a,2 / b,3 / North total,5 / c,1", "a total"},
		{"", "name,w / a,2 / b,3 /  / Source: the shop / Printed in May", "0.csv:5:1: this row looks like a note"},
		{"", "name,w / a,1 / b,2 / c,", "[name w] ['a', 1] ['b', 2] ['c', nothing]"},
		{"", "w,name / 2,a / 3,b / 5,Razem", "a total"},
		{"", "at,name,w / 1,a,2 / 2,b,3 / ,Jumla,5", "a total"},
		{"", "id,w / 1,2 / 2,3 / Jumla,5", "a total"},
		{"", "name,w / a,2 / b,3 / ,5", "a total"},
		{"", "name,w / a,2 / b,3 / c,1 / d,4 / e,2 / f,9 / Jumla,21", "a total"},
		{"", "name,w / a,2 / b,3 / Subtotal,5 / c,1", "0.csv:4:1: this row looks like a total"},
		{"", "name,w / a,2 / b,3 /  / Source: the shop", "a note"},
		{"min", "at,w / min,kg / 1,2 / 3,4", "units"},
	} {
		net, err := withTables(c.unit, strings.Split(c.tables, " & ")...)
		if err != nil {
			if c.want[0] == '[' || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v, want %s", c.tables, err, c.want)
			}
			continue
		}
		var got []string
		for _, e := range net.Tokens {
			got = append(got, fmt.Sprint(e.From.Columns))
			for _, row := range e.From.Rows {
				got = append(got, gn.List(row.Values...).String())
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %s, want %s", c.tables, got, c.want)
		}
	}
}

func TestOriginIsTheEarliestDate(t *testing.T) {
	net, err := withTables("h", "w / 1", "at / 2026-02-21", "at / 20 Feb 2026 08:30")
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := net.Origin(); !got.Equal(time.Date(2026, 2, 20, 8, 30, 0, 0, time.UTC)) {
		t.Errorf("got %v", got)
	}
}
