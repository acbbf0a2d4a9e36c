package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A span is a flag's range of whole numbers, ends included: 3..8, 3.., ..8, or a lone 3.
type span struct {
	from, to    int64 // to is negative if the range has no end
	given, lone bool
}

func (s *span) Set(text string) error {
	from, to, ranged := strings.Cut(text, "..")
	if !ranged {
		to = from
	}
	*s = span{to: -1, given: true, lone: !ranged}
	read := func(text string, n *int64) bool {
		if text == "" {
			return ranged
		}
		u, err := strconv.ParseUint(strings.TrimSpace(text), 10, 62)
		*n = int64(u)
		return err == nil
	}
	switch {
	case !read(from, &s.from) || !read(to, &s.to):
		return errors.New("want a whole number, or a range such as 100..200")
	case s.to >= 0 && s.to < s.from:
		return fmt.Errorf("the range is empty; did you mean %d..%d?", s.to, s.from)
	}
	return nil
}

// bounds gives the whole range when the flag is absent.
func (s *span) bounds() (from, to int64) {
	if !s.given {
		return 0, -1
	}
	return s.from, s.to
}

// String and Type are for pflag's help, which shows no default for a span.
func (s *span) String() string { return "" }
func (s *span) Type() string   { return "range" }
