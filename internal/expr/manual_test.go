package expr

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualListsEveryFunction(t *testing.T) {
	manual, err := os.ReadFile("../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range Builtins() {
		if !strings.Contains(string(manual), "`"+f.Usage+"`") {
			t.Errorf("docs/expressions.md lacks %s", f.Usage)
		}
	}
}
