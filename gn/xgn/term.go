package xgn

import (
	"math"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/internal/expr"
)

// A kind is the type of a term. Both languages convert between types where ours does not,
// so a term is translated only if its types are known.
type kind uint8

const (
	failed kind = iota // not translated
	number
	truth
	text
	other
)

// A level is how tightly the outermost operator of a term binds.
type level uint8

const (
	disjunction level = iota
	conjunction
	negation
	comparison
	sum
	product
	signed
	atom
)

// A term is a translated expression. The zero term is a failure, and so is any term built on one.
type term struct {
	code  string
	kind  kind
	level level
}

func (a term) ok() bool { return a.kind != failed }

// within returns the code, in brackets if it binds less tightly than l.
func (a term) within(l level) string {
	if a.level < l {
		return "(" + a.code + ")"
	}
	return a.code
}

var (
	timeTerm = term{"time", number, atom}
	zero     = numberTerm(0)
)

func numberTerm(x float64) term {
	switch {
	case math.IsInf(x, 0) || math.IsNaN(x):
		return term{}
	case x < 0:
		return term{gn.Number(x).String(), number, signed}
	}
	return term{gn.Number(x).String(), number, atom}
}

func truthTerm(b bool) term  { return term{gn.Truth(b).String(), truth, atom} }
func textTerm(s string) term { return term{gn.Text(s).String(), text, atom} }

// condition reads a number as true unless it is 0.
func (a term) condition() term {
	switch {
	case a.kind == truth:
		return a
	case a.kind == number && strings.Trim(a.code, "-0123456789.") == "":
		return truthTerm(a.code != zero.code)
	case a.kind == number:
		return binary("!=", a, zero)
	}
	return term{}
}

func not(a term) term {
	a = a.condition()
	if !a.ok() {
		return a
	}
	return term{"not " + a.within(negation), truth, negation}
}

func negative(a term) term {
	if a.kind != number {
		return term{}
	}
	return term{"-" + a.within(atom), number, signed}
}

// binary applies one of our operators.
func binary(op string, a, b term) term {
	join := func(k kind, l level) term { return term{a.within(l) + " " + op + " " + b.within(l+1), k, l} }
	if a.kind != b.kind || !a.ok() || a.kind == other {
		return term{}
	}
	switch {
	case (op == "and" || op == "or") && a.kind == truth:
		if a == b && a.level == atom {
			return a
		}
		return join(truth, map[string]level{"and": conjunction, "or": disjunction}[op])
	case op == "==" || op == "!=" || a.kind == number && slices.Contains([]string{"<", "<=", ">", ">="}, op):
		return term{a.within(sum) + " " + op + " " + b.within(sum), truth, comparison}
	case op == "+" && a.kind != truth || op == "-" && a.kind == number:
		return join(a.kind, sum)
	case (op == "*" || op == "/" || op == "%") && a.kind == number:
		return join(number, product)
	}
	return term{}
}

// remainder has the sign of a, where our % has that of b. It writes a twice, so a must be short and draw nothing.
func remainder(a, b term) term {
	if len(a.code) > 200 || strings.Contains(a.code, "uniform(") {
		return term{}
	}
	if strings.Trim(b.code, "0123456789.") != "" {
		b = call("abs", b)
	}
	return binary("*", call("sign", a), binary("%", call("abs", a), b))
}

func choose(condition, a, b term) term {
	condition = condition.condition()
	if !condition.ok() || a.kind != b.kind || !a.ok() {
		return term{}
	}
	return term{"if(" + condition.code + ", " + a.code + ", " + b.code + ")", a.kind, atom}
}

// arities lists the functions of numbers that mean the same in all three languages.
var arities = map[string]int{
	"abs": 1, "sign": 1, "floor": 1, "ceil": 1, "sqrt": 1, "exp": 1, "log": 1, "sin": 1, "cos": 1, "tan": 1, "min": 2, "max": 2,
}

func call(name string, args ...term) term {
	if len(args) == 0 || arities[name] != len(args) {
		return term{}
	}
	var codes []string
	for _, a := range args {
		if a.kind != number {
			return term{}
		}
		codes = append(codes, a.code)
	}
	return term{name + "(" + strings.Join(codes, ", ") + ")", number, atom}
}

type assignment struct {
	name  string
	value term
}

// A translation gathers what the body of a function does.
type translation struct {
	kinds           map[string]kind
	defined         map[string]*function
	sets            []assignment
	result          term
	resultIsDefault bool // as a characteristic function, it gives its result to the characteristic Default
}

func (t *translation) find(name string) int {
	return slices.IndexFunc(t.sets, func(s assignment) bool { return s.name == name })
}

// get reads a characteristic of the token at hand. It fails for one that no token is known to have.
func (t *translation) get(name string) term {
	name = characteristicName(name)
	k := t.kinds[name]
	if i := t.find(name); i >= 0 {
		k = t.sets[i].value.kind
	}
	return term{expr.Quote(name), k, atom}
}

// set writes a characteristic, which a place can do only once.
func (t *translation) set(name string, value term) bool {
	name = characteristicName(name)
	if !value.ok() || t.find(name) >= 0 {
		return false
	}
	t.sets = append(t.sets, assignment{name, value})
	return true
}
