package xgn

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"
)

// jsQuoted matches a string, which ends with its line if it is not closed.
const jsQuoted = `"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?`

var (
	jsLandmark  = regexp.MustCompile(`//[^\n]*|(?s:/\*.*?(?:\*/|$))|` + jsQuoted + `|\bfunction\s+([\pL\pN_$]+)\s*\(([^(){}]*)\)\s*\{|[{}]`)
	jsSpelling  = regexp.MustCompile(`//[^\n]*|(?s:/\*.*?\*/)|` + jsQuoted + `|[=!]==|<-|[\n;]`)
	requote     = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`, `'`, `"`)
	jsStatement = regexp.MustCompile(`^([^=]+)\.value\s*([-+*/]?=|\+\+$|--$)(.*)`)
)

// splitJavaScript finds each function that is declared at the top level.
func splitJavaScript(code string) map[string]*function {
	functions := map[string]*function{}
	var name, parameter string
	var start, body, depth int
	for at := 0; ; {
		m := jsLandmark.FindStringSubmatchIndex(code[at:])
		if m == nil {
			return functions
		}
		rest := code[at:]
		if m[2] >= 0 && depth == 0 {
			name, parameter, start, body = rest[m[2]:m[3]], strings.TrimSpace(rest[m[4]:m[5]]), at+m[0], at+m[1]
		}
		at += m[1]
		switch found := rest[m[0]:m[1]]; {
		case m[2] >= 0 || found == "{":
			depth++
		case found == "}" && depth > 0:
			depth--
			if depth == 0 && name != "" {
				statements, token := code[body:at-1], parameter
				functions[name] = &function{unindent(code[start:at]), func(t *translation) bool { return script{t, token}.body(statements) }}
				name = ""
			}
		}
	}
}

// A script translates the body of a function whose parameter, the token at hand, is named token.
type script struct {
	*translation
	token string
}

// body takes assignments to characteristics, and a return at the end.
func (s script) body(code string) bool {
	// Plain expressions of JavaScript are those of Go but for a few spellings, so go/parser reads them.
	code = jsSpelling.ReplaceAllStringFunc(code, func(found string) string {
		switch found[0] {
		case ';':
			return "\n"
		case '<':
			return "< -"
		case '=', '!':
			return found[:2]
		case '\'':
			return requote.Replace(found)
		case '"':
			return found
		}
		return " "
	})
	for statement := range strings.Lines(code) {
		statement = strings.TrimSpace(statement)
		if statement == "" {
			continue
		}
		if s.result.ok() {
			return false
		}
		if value, ok := strings.CutPrefix(statement, "return"); ok && strings.IndexAny(value, " \t(!") == 0 {
			s.result = s.term(parse(value))
			if !s.result.ok() {
				return false
			}
		} else if !s.assign(statement) {
			return false
		}
	}
	return true
}

func parse(code string) ast.Expr {
	e, err := parser.ParseExpr(code)
	if err != nil {
		return nil
	}
	return e
}

func (s script) assign(statement string) bool {
	m := jsStatement.FindStringSubmatch(statement)
	if m == nil {
		return false
	}
	name, ok := s.characteristic(parse(m[1]))
	op, value := m[2], s.term(parse(m[3]))
	if op == "++" || op == "--" {
		value = numberTerm(1)
	}
	if op != "=" {
		value = binary(op[:1], s.get(name), value)
	}
	return ok && s.set(name, value)
}

// characteristic returns the name in token.chars.NAME, token.chars["NAME"] or token.Default.
func (s script) characteristic(e ast.Expr) (string, bool) {
	owner, name, ok := member(e)
	if !ok {
		return "", false
	}
	path := types.ExprString(owner)
	return name, path == s.token+".chars" || path == s.token && name == "Default"
}

// member splits a.name or a["name"].
func member(e ast.Expr) (owner ast.Expr, name string, ok bool) {
	switch e := e.(type) {
	case *ast.SelectorExpr:
		return e.X, e.Sel.Name, true
	case *ast.IndexExpr:
		if key, ok := e.Index.(*ast.BasicLit); ok && key.Kind == token.STRING {
			name, err := strconv.Unquote(key.Value)
			return e.X, name, err == nil
		}
	}
	return nil, "", false
}

func (s script) term(e ast.Expr) term {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return s.term(e.X)
	case *ast.Ident:
		return map[string]term{"true": truthTerm(true), "false": truthTerm(false)}[e.Name]
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil && e.Value[0] == '"' {
			return textTerm(text)
		}
		octal := e.Kind == token.INT && len(e.Value) > 1 && e.Value[0] == '0'
		if x, err := strconv.ParseFloat(e.Value, 64); err == nil && !octal {
			return numberTerm(x)
		}
	case *ast.UnaryExpr:
		switch e.Op {
		case token.NOT:
			return not(s.term(e.X))
		case token.SUB:
			return negative(s.term(e.X))
		}
	case *ast.BinaryExpr:
		return s.binary(e)
	case *ast.CallExpr:
		return s.call(e)
	}
	owner, field, ok := member(e)
	if name, isCharacteristic := s.characteristic(owner); ok && field == "value" && isCharacteristic {
		return s.get(name)
	} else if ok && types.ExprString(e) == "gn.time" {
		return timeTerm
	}
	return term{}
}

func (s script) binary(e *ast.BinaryExpr) term {
	a, b := s.term(e.X), s.term(e.Y)
	switch e.Op {
	case token.LAND:
		return binary("and", a, b)
	case token.LOR:
		return binary("or", a, b)
	case token.REM:
		if a == timeTerm && strings.Trim(b.code, "0123456789") == "" {
			return binary("%", a, b) // the time is never negative
		}
		return remainder(a, b)
	}
	return binary(e.Op.String(), a, b)
}

func (s script) call(e *ast.CallExpr) term {
	name, ok := strings.CutPrefix(types.ExprString(e.Fun), "Math.")
	if !ok {
		return term{}
	}
	if name == "random" && len(e.Args) == 0 {
		return term{"uniform(0, 1)", number, atom}
	}
	var args []term
	for _, arg := range e.Args {
		args = append(args, s.term(arg))
	}
	return call(name, args...)
}
