package vec

import (
	"math"
	"slices"
)

// portable is code for the interpreter. A negative operand is the complement of an index into constants.
type portable struct {
	instrs    []Instr
	constants []Reg
}

func newPortable(instrs []Instr) *portable {
	p, index := &portable{instrs: slices.Clone(instrs)}, map[uint64]int{}
	for i := range p.instrs {
		for j, arg := range p.instrs[i].Args {
			if arg.Reg >= 0 {
				continue
			}
			bits := math.Float64bits(arg.Const)
			if _, seen := index[bits]; !seen {
				index[bits] = len(p.constants)
				p.constants = append(p.constants, Reg(slices.Repeat([]float64{arg.Const}, Width)))
			}
			p.instrs[i].Args[j].Reg = ^index[bits]
		}
	}
	return p
}

// run gives the most frequent operations their own loops.
func (p *portable) run(regs []Reg, n int) uint32 {
	operand := func(r int) *Reg {
		if r < 0 {
			return &p.constants[^r]
		}
		return &regs[r]
	}
	for k := range p.instrs {
		in := &p.instrs[k]
		x := regs[in.Dst][:n]
		a, b, c := operand(in.Args[0].Reg)[:n], operand(in.Args[1].Reg)[:n], operand(in.Args[2].Reg)[:n]
		switch in.Op {
		case Move:
			copy(x, a)
		case Add:
			for i := range x {
				x[i] = a[i] + b[i]
			}
		case Sub:
			for i := range x {
				x[i] = a[i] - b[i]
			}
		case Mul:
			for i := range x {
				x[i] = a[i] * b[i]
			}
		case Div:
			for i := range x {
				x[i] = a[i] / b[i]
			}
		case MulAdd:
			for i := range x {
				x[i] = a[i]*b[i] + c[i]
			}
		case MulSub:
			for i := range x {
				x[i] = a[i]*b[i] - c[i]
			}
		case MulSubFrom:
			for i := range x {
				x[i] = c[i] - a[i]*b[i]
			}
		case Min:
			for i := range x {
				x[i] = min(a[i], b[i])
			}
		case Max:
			for i := range x {
				x[i] = max(a[i], b[i])
			}
		case Less:
			for i := range x {
				x[i] = truth(a[i] < b[i], a[i], b[i])
			}
		case Select:
			for i := range x {
				x[i] = choose(a[i], b[i], c[i])
			}
		default:
			for i := range x {
				x[i] = Scalar(in.Op, a[i], b[i], c[i])
			}
		}
	}
	var mask uint32
	for i, v := range regs[0][:n] {
		if v != 0 {
			mask |= 1 << i
		}
	}
	return mask
}

// Scalar applies an operation, other than a move or a fused one, to one lane.
func Scalar(op Op, a, b, c float64) float64 {
	switch op {
	case Abs:
		return math.Abs(a)
	case Sqrt:
		return math.Sqrt(a)
	case Floor:
		return math.Floor(a)
	case Exponential:
		return math.Exp(a)
	case Logarithm:
		return math.Log(a)
	case TanhOp:
		return math.Tanh(a)
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div:
		return a / b
	case RoughPow:
		return math.Exp(b * math.Log(a))
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case Less:
		return truth(a < b, a, b)
	case LessEq:
		return truth(a <= b, a, b)
	case Equal:
		return truth(a == b, a, b)
	case Otherwise:
		if math.IsNaN(a) {
			return b
		}
		return a
	case Select:
		return choose(a, b, c)
	}
	panic("vec: not a scalar operation")
}

func truth(holds bool, a, b float64) float64 {
	switch {
	case holds:
		return 1
	case math.IsNaN(a) || math.IsNaN(b):
		return math.NaN()
	}
	return 0
}

func choose(a, b, c float64) float64 {
	switch {
	case a == 0:
		return c
	case math.IsNaN(a):
		return a
	}
	return b
}
