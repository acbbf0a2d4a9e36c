package mdp

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"sync"

	"gnrun/ndp"
)

// A space numbers the combinations of some discrete variables, the last varying fastest.
type space []variable

type variable struct {
	name string
	*ndp.Domain
	places func() map[float64]int
}

func spaces(p *ndp.Problem) (states, actions space) {
	for i := range p.States {
		states = append(states, newVariable(p.States[i].Name, &p.States[i].Domain))
	}
	for i := range p.Controls {
		actions = append(actions, newVariable(p.Controls[i].Name, &p.Controls[i].Domain))
	}
	return states, actions
}

func newVariable(name string, d *ndp.Domain) variable {
	return variable{name, d, sync.OnceValue(func() map[float64]int {
		places := make(map[float64]int, len(d.Values))
		for i, x := range d.Values {
			places[rounded(x)] = i
		}
		return places
	})}
}

// rounded drops the digits that arithmetic such as 0.1 + 0.2 gets wrong.
func rounded(x float64) float64 {
	if math.Abs(x) < 1e-12 {
		return 0
	}
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.Round(fraction*(1<<36))/(1<<36), exponent)
}

// place finds a value among the variable's, or gives -1.
func (v *variable) place(x float64) int {
	if i := int(x - v.Values[0]); i >= 0 && i < len(v.Values) && v.Values[i] == x {
		return i
	}
	for _, near := range [...]float64{x, x * (1 + 1e-11), x * (1 - 1e-11)} {
		if i, ok := v.places()[rounded(near)]; ok {
			return i
		}
	}
	return -1
}

func (v *variable) word(x float64) string {
	if label, ok := v.Label(x); ok {
		return label
	}
	return number(x)
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', 10, 64) }

// States counts the states in one stage of a problem. It is +Inf if some variable is continuous.
func States(p *ndp.Problem) float64 {
	states, _ := spaces(p)
	return cmp.Or(states.count(), math.Inf(1))
}

// count is a float so that it cannot overflow.
func (s space) count() float64 {
	n := 1.0
	for _, v := range s {
		n *= float64(len(v.Values))
	}
	return n
}

// vector sets x to the combination with the given number, and returns it. A nil x is allocated.
func (s space) vector(index int, x []float64) []float64 {
	if x == nil {
		x = make([]float64, len(s))
	}
	for i := len(s) - 1; i >= 0; i-- {
		values := s[i].Values
		x[i], index = values[index%len(values)], index/len(values)
	}
	return x
}

// index numbers a combination. If a value is not one of its variable's, stray is that variable.
func (s space) index(x []float64) (index int, stray *variable) {
	for i := range s {
		place := s[i].place(x[i])
		if place < 0 {
			return 0, &s[i]
		}
		index = index*len(s[i].Values) + place
	}
	return index, nil
}

func (s space) name(index int) string { return s.words(s.vector(index, nil)) }

func (s space) words(x []float64) string {
	parts := make([]string, len(s))
	for i := range s {
		parts[i] = s[i].name + " = " + s[i].word(x[i])
	}
	return strings.Join(parts, ", ")
}

// columns lists the first n combinations.
func (s space) columns(n int) ndp.Columns {
	c, x := ndp.NewColumns(len(s), n), make([]float64, len(s))
	for i := range n {
		c.SetLane(i, s.vector(i, x))
	}
	return c
}
