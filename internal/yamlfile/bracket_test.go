package yamlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestAMissingBracketIsBlamedOnItsLine(t *testing.T) {
	paths, _ := filepath.Glob("../../nets/*.gn.yaml")
	inOneLine := regexp.MustCompile(`^\s*(- |\w+: +)(\[.*\]|\{.*\})$`)
	tried := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(string(data), "\n")
		for i, line := range lines {
			if !inOneLine.MatchString(line) {
				continue
			}
			tried++
			lines[i] = line[:len(line)-1]
			_, err := Parse("net", []byte(strings.Join(lines, "\n")))
			lines[i] = line
			if said := fmt.Sprint(err); !strings.HasPrefix(said, fmt.Sprintf("net:%d:", i+1)) || !strings.Contains(said, "is not closed") {
				t.Errorf("%s, without the end of line %d: %s", path, i+1, said)
			}
		}
	}
	if tried < 100 {
		t.Errorf("only %d lines were tried", tried)
	}
}

func TestBracketsInTextAreNotBlamed(t *testing.T) {
	for _, above := range []string{
		"doc: x in [0, 1)\n", "a: [\"[\", '{', it's] # [\n", "a: [1,\n  2]\n", "doc: |\n  [0, 1) is the range\n", "# a: [\n",
	} {
		_, err := Parse("net", []byte(above+"b: 1\n c: 2\n"))
		if want := fmt.Sprintf("net:%d:", strings.Count(above, "\n")+2); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", above, err, want)
		}
	}
}
