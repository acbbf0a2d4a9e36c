package mdp

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gnrun/internal/diag"
	"gnrun/ndp"
)

// names numbers the states or actions of a table as they come.
type names struct {
	ids     map[string]int32
	plain   map[string]string // the first text of each plain form
	texts   []string
	numbers []float64 // as many as texts, if all are numbers
	domain  ndp.Domain
}

func (n *names) add(text string, x float64, numeric bool) int32 {
	if n.ids == nil {
		n.ids, n.plain = map[string]int32{}, map[string]string{}
	}
	text = strings.Clone(text)
	n.ids[text], n.texts = int32(len(n.texts)), append(n.texts, text)
	if numeric {
		n.numbers = append(n.numbers, x)
	}
	return n.ids[text]
}

// twin returns an earlier text that a new one is probably a slip for. As two states, they would
// give a wrong answer without a word.
func (n *names) twin(text string) string {
	key := strings.TrimRight(strings.ToLower(norm.NFKC.String(text)), ". ")
	earlier := n.plain[key]
	if earlier == "" {
		n.plain[key] = text
	}
	return earlier
}

// order makes the domain, and gives each name's place in it: numbers ascend, and texts stay as they came.
func (n *names) order() []int32 {
	if len(n.numbers) < len(n.texts) || n.collide() {
		n.domain.Labels, n.numbers = n.texts, counting(len(n.texts))
	}
	n.domain.Values = slices.Compact(slices.Sorted(slices.Values(n.numbers)))
	places := make([]int32, len(n.numbers))
	for i, x := range n.numbers {
		place, _ := slices.BinarySearch(n.domain.Values, x)
		places[i] = int32(place)
	}
	return places
}

var zeroFraction = regexp.MustCompile(`[.,]0*$`)

// collide reports whether two names, such as 01 and 1 or 1.10 and 1.1, would be one as numbers. 2.0 is just 2.
func (n *names) collide() bool {
	spelling := make(map[float64]string, len(n.numbers))
	for i, x := range n.numbers {
		earlier := spelling[x]
		if earlier != "" && zeroFraction.ReplaceAllString(earlier, "") != zeroFraction.ReplaceAllString(n.texts[i], "") {
			return true
		}
		spelling[x] = n.texts[i]
	}
	return false
}

func (n *names) word(place int32) string {
	return (&variable{Domain: &n.domain}).word(n.domain.Values[place])
}

func (n *names) find(text string) (int, bool) {
	if n.domain.Labels != nil {
		id, ok := n.ids[text]
		return int(id), ok
	}
	x, err := strconv.ParseFloat(text, 64)
	place, ok := slices.BinarySearch(n.domain.Values, x)
	return place, ok && err == nil
}

// settle applies the settings, each NAME=VALUE.
func (t *tableReader) settle(table *Table, settings []string) error {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		value = strings.TrimSpace(value)
		var err error
		name = strings.TrimSpace(name)
		switch name {
		case "discount":
			table.Discount, err = strconv.ParseFloat(value, 64)
			if err != nil || !(table.Discount > 0 && table.Discount <= 1) {
				return fmt.Errorf("got %q for the discount, want a number above 0 and at most 1", value)
			}
		case "stages":
			table.Stages, err = strconv.Atoi(value)
			if err != nil || table.Stages < 1 || table.Stages > MaxStates {
				return fmt.Errorf("got %q for the stages, want a whole number from 1 to %d", value, MaxStates)
			}
		case "start":
			var ok bool
			table.Start, ok = t.states.find(value)
			if !ok {
				return fmt.Errorf("the start %q is not a state of the table; %s", value, diag.Suggest(value, t.states.texts[:min(len(t.states.texts), 1000)]))
			}
		default:
			return fmt.Errorf("a table has no parameter %q; %s", name, diag.Suggest(name, []string{"discount", "stages", "start"}))
		}
	}
	if table.Discount > 0 || table.Stages > 0 {
		return nil
	}
	for s := range t.states.domain.Values {
		if t.ends(s) {
			return nil
		}
	}
	return errors.New("no state of the table is terminal, so it needs a horizon: add --set discount=0.95, say, or --set stages=10")
}
