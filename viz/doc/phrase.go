package doc

import (
	"regexp"
	"strings"
	"unicode"

	"gnrun/viz/layout"
)

// A phrase is text in several styles. It never holds a line break or a control character.
type phrase []span

type span struct {
	style style
	text  string
	index string // the subscript of a symbol
}

type style uint8

const (
	plain style = iota
	symbol
	italic
	code
)

var blanks = regexp.MustCompile(`\s+`)

func tidy(text string) string {
	return blanks.ReplaceAllString(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text), " ")
}

// say joins strings and phrases.
func say(parts ...any) (p phrase) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			p = append(p, span{text: tidy(part)})
		case phrase:
			p = append(p, part...)
		default:
			panic("doc: a part of a phrase is neither a string nor a phrase")
		}
	}
	return p
}

func styled(s style, text string) phrase {
	return phrase{{style: s, text: strings.TrimSpace(tidy(text))}}
}

// name sets the name of a place, transition, predicate or token.
func name(text string) phrase {
	if letter, digits, ok := layout.Indexed(text); ok {
		return phrase{{symbol, letter, digits}}
	}
	return styled(symbol, layout.Display(text))
}

// indexed makes a symbol that belongs to the named things, as r₂ does to Z2.
func indexed(letter string, owners ...string) phrase {
	var indices []string
	for _, owner := range owners {
		if _, digits, ok := layout.Indexed(owner); ok {
			owner = digits
		}
		indices = append(indices, layout.Display(owner))
	}
	return phrase{{symbol, letter, strings.Join(indices, ",")}}
}

func each[T, U any](things []T, set func(T) U) []U {
	results := make([]U, len(things))
	for i, thing := range things {
		results[i] = set(thing)
	}
	return results
}

// join separates the phrases with between, but the last two with last.
func join(phrases []phrase, between, last string) (p phrase) {
	for i, next := range phrases {
		switch {
		case i == 0:
		case i == len(phrases)-1:
			p = append(p, span{text: last})
		default:
			p = append(p, span{text: between})
		}
		p = append(p, next...)
	}
	return p
}

func commas(phrases []phrase) phrase { return join(phrases, ", ", ", ") }
func series(phrases []phrase) phrase { return join(phrases, ", ", " and ") }

// set writes a phrase, a span at a time.
func (p phrase) set(write func(span) string) string {
	var b strings.Builder
	for _, s := range p {
		if s.text != "" {
			b.WriteString(write(s))
		}
	}
	return b.String()
}
