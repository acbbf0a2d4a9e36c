package layout

import (
	"regexp"
	"strings"
	"unicode"

	"gnrun/gn"
	"gnrun/viz/typeface"
)

const (
	cornerWidth = 30  // of the widest label that stands at a circle's top left
	wrapEms     = 9   // a line's usual greatest width, in font sizes
	wrapLines   = 3   // a label that would need more lines is set wider instead
	maxRunes    = 160 // of a label
)

// A text is a label before it has a position.
type text struct {
	lines []string
	width float64
}

func (t text) height() float64 { return float64(len(t.lines)) * LineHeight }

// at places the text with the middle of its lower edge at (x, y).
func (t text) at(x, y float64) Label {
	return Label{t.lines, Box{Point{x - t.width/2, y - t.height()}, Point{x + t.width/2, y}}}
}

func newText(name string, size float64) text {
	rest := []rune(Display(name))
	if len(rest) > maxRunes {
		rest = append(rest[:maxRunes-1], '…')
	}
	limit := max(wrapEms*size, typeface.Width(string(rest), size)/wrapLines+size)
	var t text
	for len(rest) > 0 {
		n := lineLength(rest, size, limit)
		line := strings.TrimSpace(string(rest[:n]))
		t.lines, rest = append(t.lines, line), rest[n:]
		t.width = max(t.width, typeface.Width(line, size))
	}
	return t
}

// needsLabel names the resources that a place needs, without their indexes: "[nurse, 2 × bed]".
func needsLabel(p gn.Place) string {
	var names []string
	for _, need := range p.Needs {
		need.Pool.Text, _ = need.Parse()
		names = append(names, need.String())
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// lineLength returns how many runes go on the next line. It breaks between words, and inside
// one only when that word is twice as long as a line.
func lineLength(runes []rune, size, limit float64) int {
	width, lastBreak := 0.0, 0
	for i, r := range runes {
		width += typeface.Width(string(r), size)
		if i > 0 && r != ' ' && (strings.ContainsRune(" _-/", runes[i-1]) || unicode.IsLower(runes[i-1]) && unicode.IsUpper(r)) {
			lastBreak = i
		}
		switch {
		case width > limit && lastBreak > 0:
			return lastBreak
		case width > 2*limit:
			return i
		}
	}
	return len(runes)
}

// Display writes a name on one line as papers do: l16 is l₁₆.
func Display(name string) string {
	if letter, index, ok := Indexed(name); ok {
		return letter + strings.Map(subscript, index)
	}
	words := strings.FieldsFunc(strings.ToValidUTF8(name, "�"), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	if len(words) == 0 {
		return "␣"
	}
	return strings.Join(words, " ")
}

var indexedName = regexp.MustCompile(`^(\pL)(\d+(?:_\d+)*)$`)

// Indexed splits a name that is one letter and its index: Z2 has the index 2, and W4_7 has 4,7.
func Indexed(name string) (letter, index string, ok bool) {
	parts := indexedName.FindStringSubmatch(name)
	if parts == nil {
		return "", "", false
	}
	return parts[1], strings.ReplaceAll(parts[2], "_", ","), true
}

func subscript(r rune) rune {
	if r == ',' {
		return r
	}
	return r - '0' + '₀'
}
