package yamlfile

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	// opensFlow matches a line up to a bracket that starts its value.
	opensFlow = regexp.MustCompile(`^\s*(?:-\s+)*(?:(?:[^\s#:\[{][^#:]*):\s+)?[\[{]`)
	// opensText matches a line that starts a block of text.
	opensText = regexp.MustCompile(`:\s+[|>][-+\d]*\s*$`)
	// flowPart matches quoted text, a comment or a bracket.
	flowPart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B'[^']*'|(?:^|\s)#.*|[\[\]{}]`)
)

// A bracket is an opening [ or {.
type bracket struct {
	line, column int
	closer       string
}

// unclosedBracket finds the innermost bracket that opens above a line and is never closed. YAML reads
// on past one, and so finds its fault in some later line that has nothing wrong with it.
func unclosedBracket(text string, before int) (bracket, bool) {
	var open []bracket
	number, textBelow := 0, -1 // lines indented more than textBelow are a block of text
lines:
	for line := range strings.Lines(text) {
		number++
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if textBelow >= 0 && (indent > textBelow || strings.TrimSpace(line) == "") {
			continue
		}
		textBelow = -1
		if opensText.MatchString(line) {
			textBelow = indent
		}
		start := 0
		if len(open) == 0 {
			start = len(opensFlow.FindString(line)) - 1
		}
		if len(open) == 0 && number >= before {
			break
		} else if start < 0 {
			continue
		}
		column, counted := 1, 0
		for _, at := range flowPart.FindAllStringIndex(line[start:], -1) {
			from := start + at[0]
			column += utf8.RuneCountInString(line[counted:from])
			counted = from
			switch part := line[from : start+at[1]]; part {
			case "[":
				open = append(open, bracket{number, column, "]"})
			case "{":
				open = append(open, bracket{number, column, "}"})
			case "]", "}":
				if open[len(open)-1].closer != part {
					break lines
				}
				open = open[:len(open)-1]
			}
			if len(open) == 0 {
				break
			}
		}
	}
	for len(open) > 0 && open[len(open)-1].line >= before {
		open = open[:len(open)-1]
	}
	if len(open) == 0 {
		return bracket{}, false
	}
	return open[len(open)-1], true
}
