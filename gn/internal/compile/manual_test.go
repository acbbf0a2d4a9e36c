package compile

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualListsEveryFunctionOfNets(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range netFuncs {
		if !strings.Contains(string(manual), "`"+name+"(") {
			t.Errorf("docs/expressions.md lacks %s", name)
		}
	}
}
