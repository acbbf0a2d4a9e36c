package expr

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A lexeme is a name, a literal, the end, or a symbol in its plain ASCII spelling.
type lexeme struct {
	symbol     string
	name       string
	value      Value
	start, end int
}

const (
	lexName    = "a name"
	lexLiteral = "a value"
	lexEnd     = "the end"
)

var keywords = map[string]lexeme{
	"and": {symbol: "and"}, "or": {symbol: "or"}, "not": {symbol: "not"},
	"AND": {symbol: "and"}, "OR": {symbol: "or"}, "NOT": {symbol: "not"},
	"for": {symbol: "for"}, "in": {symbol: "in"}, "if": {symbol: "if"},
	"true": literal(Truth(true)), "True": literal(Truth(true)), "TRUE": literal(Truth(true)),
	"false": literal(Truth(false)), "False": literal(Truth(false)), "FALSE": literal(Truth(false)),
}

func literal(v Value) lexeme { return lexeme{symbol: lexLiteral, value: v} }

// spellings maps each way of writing a symbol to the plain one. Longer spellings come first.
var spellings = [][2]string{
	{"**", "^"}, {"//", "//"}, {"??", "??"}, {"..", ".."}, {"==", "=="}, {"!=", "!="}, {"<=", "<="}, {">=", ">="},
	{"&&", "and"}, {"||", "or"}, {"!", "not"}, {"¬", "not"}, {"∧", "and"}, {"∨", "or"}, {"∈", "in"},
	{"≤", "<="}, {"≥", ">="}, {"⩽", "<="}, {"⩾", ">="}, {"≠", "!="},
	{"×", "*"}, {"·", "*"}, {"⋅", "*"}, {"∗", "*"}, {"÷", "/"}, {"−", "-"}, {"–", "-"}, {"²", "²"}, {"³", "³"},
}

// closers maps an opening quote to its closing one. Curly quotes come from word processors.
var closers = map[rune]rune{'\'': '\'', '"': '"', '‘': '’', '“': '”', '’': '’', '”': '”'}

// nameLength returns how many bytes at the start of s form a name.
func nameLength(s string) int {
	for i, r := range s {
		letter := r == '_' || unicode.IsLetter(r)
		if !letter && (i == 0 || !unicode.IsDigit(r) && !unicode.IsMark(r) && (r < '₀' || r > '₉')) {
			return i
		}
	}
	return len(s)
}

// advance reads the next lexeme into p.next.
func (p *parser) advance() {
	p.end = p.next.end
	rest := strings.TrimLeftFunc(p.src.Text[p.end:], unicode.IsSpace)
	start := len(p.src.Text) - len(rest)
	next, length := p.scan(rest, start)
	next.start, next.end = start, start+length
	p.next = next
}

func (p *parser) scan(s string, at int) (lexeme, int) {
	if s == "" {
		return lexeme{symbol: lexEnd}, 0
	}
	if n := nameLength(s); n > 0 {
		if keyword, ok := keywords[s[:n]]; ok {
			return keyword, n
		}
		return lexeme{symbol: lexName, name: Normal(s[:n])}, n
	}
	if digitAt(s, 0) || s[0] == '.' && digitAt(s, 1) {
		return p.scanNumber(s, at)
	}
	if strings.HasPrefix(s, "...") || strings.HasPrefix(s, "…") { // or 0...3 would be 0 .. 0.3
		panic(p.errorAt(at, at+3, "write a range with two dots, as in 0..3", "unexpected three dots"))
	}
	for _, spelling := range spellings {
		if strings.HasPrefix(s, spelling[0]) {
			return lexeme{symbol: spelling[1]}, len(spelling[0])
		}
	}
	if strings.IndexByte("+-*/%^<>()[]{},:.", s[0]) >= 0 {
		return lexeme{symbol: s[:1]}, 1
	}
	r, size := utf8.DecodeRuneInString(s)
	if closer, ok := closers[r]; ok {
		return p.scanText(s, size, closer, at)
	}
	if name, _, closed := strings.Cut(s[size:], "`"); r == '`' && closed && name != "" {
		return lexeme{symbol: lexName, name: Normal(name)}, len(name) + 2
	}
	hints := map[rune]string{
		'=': "to compare, write ==", '&': "write and", '|': "write or, or abs(x)",
		'?': "write if(condition, a, b)", ';': "separate arguments with commas",
	}
	panic(p.errorAt(at, at+size, hints[r], "unexpected character %q", r))
}

func digitAt(s string, i int) bool { return i < len(s) && s[i] >= '0' && s[i] <= '9' }

func (p *parser) scanNumber(s string, at int) (lexeme, int) {
	n := 0
	digits := func() {
		for digitAt(s, n) || n < len(s) && s[n] == '_' && digitAt(s, n+1) {
			n++
		}
	}
	digits()
	if strings.HasPrefix(s[n:], ".") && !strings.HasPrefix(s[n:], "..") {
		n++
		digits()
	}
	number := s[:n]
	if n < len(s) && s[n]|0x20 == 'e' {
		for _, sign := range [][2]string{{"", ""}, {"+", "+"}, {"-", "-"}, {"−", "-"}} {
			if from := n + 1 + len(sign[0]); strings.HasPrefix(s[n+1:], sign[0]) && digitAt(s, from) {
				n = from
				digits()
				number += "e" + sign[1] + s[from:n]
				break
			}
		}
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(number, "_", ""), 64)
	if err != nil {
		panic(p.errorAt(at, at+n, "numbers reach about 1e308", "the number %s is too large", s[:n]))
	}
	return literal(Number(x)), n
}

func (p *parser) scanText(s string, from int, closer rune, at int) (lexeme, int) {
	var text strings.Builder
	escaped := false
	for i, r := range s[from:] {
		switch {
		case escaped:
			if k := strings.IndexRune(`ntr\'"`, r); k >= 0 {
				text.WriteByte("\n\t\r\\'\""[k])
			} else {
				text.WriteString(`\` + string(r))
			}
			escaped = false
		case r == '\\':
			escaped = true
		case r == closer:
			return literal(Text(text.String())), from + i + utf8.RuneLen(r)
		default:
			text.WriteRune(r)
		}
	}
	panic(p.errorAt(at, at+len(s), "end it with "+string(closer), "this text is not closed"))
}
