package xgn

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A form is an atom or a list of GNTCFL, the Lisp of GN IDE and GNTicker.
type form struct {
	atom  string // "" for a list; a string keeps its quotes
	items []form
}

// A string that is not closed runs to the end, or the search would start again at each quote in it.
var lispToken = regexp.MustCompile(`(?s);[^\n]*|"(?:[^"\\]|\\.)*"?|[()]|[^\s()";]+`)

// splitLisp finds each (defun NAME "references" (parameters) (locals) BODY…).
func splitLisp(code string) map[string]*function {
	functions := map[string]*function{}
	var open []form
	start, skipped := 0, 0
	for at := 0; ; {
		span := lispToken.FindStringIndex(code[at:])
		if span == nil {
			return functions
		}
		token := code[at+span[0] : at+span[1]]
		at += span[1]
		last := len(open) - 1
		switch {
		case token[0] == ';':
		case token == "(" && len(open) >= maxNesting:
			skipped++
		case token == "(":
			if len(open) == 0 {
				start = at - 1
			}
			open = append(open, form{})
		case last < 0:
		case token == ")" && skipped > 0:
			skipped--
			open[last].items = append(open[last].items[:0], form{atom: "too deep"})
		case token != ")":
			// Of a function too long to translate, only the name matters.
			if at-start < 4*maxPlain {
				open[last].items = append(open[last].items, form{atom: token})
			}
		case last > 0:
			if at-start < 4*maxPlain {
				open[last-1].items = append(open[last-1].items, open[last])
			}
			open = open[:last]
		default:
			if items := open[0].items; len(items) > 1 && items[0].atom == "defun" {
				whole := at-start < 4*maxPlain
				functions[items[1].atom] = &function{unindent(code[start:at]), func(t *translation) bool { return whole && t.lispBody(items[2:]) }}
			}
			open = nil
		}
	}
}

func (f form) head() string {
	if len(f.items) == 0 {
		return ""
	}
	return f.items[0].atom
}

func (f form) text() (string, bool) {
	if !strings.HasPrefix(f.atom, `"`) || strings.Contains(f.atom, `\`) {
		return "", false
	}
	return f.atom[1 : len(f.atom)-1], true
}

func (t *translation) lispBody(parts []form) bool {
	if len(parts) < 3 || parts[1].atom != "" || len(parts[1].items) > 0 {
		return false
	}
	body := parts[3:]
	if len(body) == 1 && body[0].head() == "begin" {
		body = body[0].items[1:]
	}
	if len(body) == 1 && body[0].head() != "set-named" {
		t.result, t.resultIsDefault = t.lisp(body[0]), true
		return t.result.ok()
	}
	return !slices.ContainsFunc(body, func(f form) bool {
		if f.head() != "set-named" || len(f.items) != 4 || f.items[1].atom != "tokenobj" {
			return true
		}
		name, ok := f.items[2].text()
		return !ok || !t.set(name, t.lisp(f.items[3]))
	})
}

func (t *translation) lisp(f form) term {
	if s, ok := f.text(); ok {
		return textTerm(s)
	} else if x, err := strconv.ParseFloat(f.atom, 64); err == nil {
		return numberTerm(x)
	} else if len(f.items) == 0 {
		return map[string]term{"time": timeTerm, "true": truthTerm(true), "false": truthTerm(false)}[f.atom]
	}
	op := f.head()
	if op == "get-named" && len(f.items) == 3 && f.items[1].atom == "tokenobj" {
		if name, ok := f.items[2].text(); ok {
			return t.get(name)
		}
	}
	var args []term
	for _, item := range f.items[1:] {
		arg := t.lisp(item)
		if op == "and" || op == "or" {
			arg = arg.condition()
		}
		args = append(args, arg)
	}
	switch n := len(args); {
	case op == "not" && n == 1:
		return not(args[0])
	case op == "-" && n == 1:
		return negative(args[0])
	case op == "if" && n == 3:
		return choose(args[0], args[1], args[2])
	case op == "=" && n == 2:
		return binary("==", args[0], args[1])
	case n == 2 && slices.Contains([]string{"!=", "<", "<=", ">", ">="}, op),
		n > 1 && slices.Contains([]string{"-", "/"}, op),
		n > 0 && slices.Contains([]string{"+", "*", "and", "or"}, op):
		result := args[0]
		for _, arg := range args[1:] {
			result = binary(op, result, arg)
		}
		return result
	}
	if t.defined[op] != nil {
		return term{} // the file's own function of that name
	}
	return call(op, args...)
}
