package diag

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestListQuotesTheSourceInOrder(t *testing.T) {
	f := NewFile("queue.gn.yaml", "a: 1\r\nwait: {busy: \"μ + servce > 0\"}\r\n")
	var l List
	l.Unknown(f.At(2, 14).Within("μ + servce > 0", len("μ + ")), "name", "servce", "in a cell", func() []string { return []string{"server", "service"} })
	l.Errorf(f.At(1, 4), "too small")
	want := `queue.gn.yaml:1:4: too small
    1 | a: 1
      |    ^
queue.gn.yaml:2:19: unknown name "servce" in a cell
    2 | wait: {busy: "μ + servce > 0"}
      |                   ^^^^^^ did you mean "service"?`
	if diff := cmp.Diff(want, l.Err().Error()); diff != "" {
		t.Error(diff)
	}
}

func TestWithinFollowsFoldedText(t *testing.T) {
	f := NewFile("f", "stop: >\n  a and\n  b\n")
	if got := f.At(1, 7).Within("a and b", 6); got.String() != "f:3:3" {
		t.Errorf("got %v, want f:3:3", got)
	}
}

func TestNearest(t *testing.T) {
	for name, want := range map[string]string{"Capacity": "capacity", "dealy": "delay", "x": "", "weight": ""} {
		if got := Nearest(name, []string{"capacity", "delay", "y"}); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
