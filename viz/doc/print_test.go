package doc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gnrun/gn"
	"gnrun/internal/browsertest"
)

func TestAWideMatrixFitsOnPaper(t *testing.T) {
	b := browsertest.Start(t)
	row := gn.Row{From: "applications_received"}
	for i := range 8 {
		row.Cells = append(row.Cells, gn.Cell{To: fmt.Sprint("waiting_for_committee_", i)})
	}
	path := filepath.Join(t.TempDir(), "net.html")
	text := document(t, "html", &gn.Net{Transitions: []gn.Transition{{Name: "Z", Matrix: []gn.Row{row}}}})
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "@media print", "@media all")), 0o600); err != nil {
		t.Fatal(err)
	}
	const a4 = 680 // pixels, less margins of 15 mm
	b.Resize(a4, 1000)
	b.Open("file://" + filepath.ToSlash(path))
	whole := fmt.Sprintf("[...document.querySelectorAll('th[scope=col]')].filter(e => e.getBoundingClientRect().right <= %d && e.offsetHeight < 40).length", a4)
	if got := browsertest.Eval[int](b, whole); got != 8 {
		t.Errorf("%d of the 8 columns are on the page with their names unbroken", got)
	}
}
