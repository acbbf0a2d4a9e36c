package vec

import "math"

// interpret is the portable machine. Arithmetic has its own loops, as models are mostly that.
func interpret(instrs []Instr, regs []Reg, n int) uint32 {
	var acc Reg
	x := acc[:n]
	for _, in := range instrs {
		a, b := regs[in.A][:len(x)], regs[in.B][:len(x)]
		switch in.Op {
		case Load, LoadK:
			copy(x, a)
		case Store:
			copy(a, x)
		case Add, AddK:
			for i := range x {
				x[i] += a[i]
			}
		case Sub:
			for i := range x {
				x[i] -= a[i]
			}
		case SubFrom, SubFromK:
			for i := range x {
				x[i] = a[i] - x[i]
			}
		case Mul, MulK:
			for i := range x {
				x[i] *= a[i]
			}
		case Div:
			for i := range x {
				x[i] /= a[i]
			}
		case DivInto:
			for i := range x {
				x[i] = a[i] / x[i]
			}
		case Square:
			for i := range x {
				x[i] *= x[i]
			}
		case LoadAddK:
			for i := range x {
				x[i] = a[i] + b[i]
			}
		case LoadMul, LoadMulK:
			for i := range x {
				x[i] = a[i] * b[i]
			}
		case MulAdd, MulKAdd, MulAddK:
			for i := range x {
				x[i] = x[i]*a[i] + b[i]
			}
		case MulSub:
			for i := range x {
				x[i] = x[i]*a[i] - b[i]
			}
		case MulSubFrom:
			for i := range x {
				x[i] = b[i] - x[i]*a[i]
			}
		case AddMul, AddMulK:
			for i := range x {
				x[i] += a[i] * b[i]
			}
		case SubMul:
			for i := range x {
				x[i] -= a[i] * b[i]
			}
		default:
			for i := range x {
				x[i] = Scalar(in.Op, x[i], a[i], b[i])
			}
		}
	}
	var mask uint32
	for i, v := range x {
		if v != 0 {
			mask |= 1 << i
		}
	}
	return mask
}

// Scalar applies an operation from Min onwards to one lane.
func Scalar(op Op, x, a, b float64) float64 {
	switch op {
	case Min:
		return min(x, a)
	case Max:
		return max(x, a)
	case Less:
		return truth(x < a, x, a)
	case LessEq:
		return truth(x <= a, x, a)
	case Greater:
		return truth(x > a, x, a)
	case GreaterEq:
		return truth(x >= a, x, a)
	case Equal:
		return truth(x == a, x, a)
	case Select:
		if math.IsNaN(x) {
			return x
		}
		if x != 0 {
			return a
		}
		return b
	case Otherwise:
		if math.IsNaN(x) {
			return a
		}
		return x
	case Abs:
		return math.Abs(x)
	case Sqrt:
		return math.Sqrt(x)
	case Floor:
		return math.Floor(x)
	case Exponential:
		return math.Exp(x)
	case Logarithm:
		return math.Log(x)
	case TanhOp:
		return math.Tanh(x)
	}
	panic("vec: not a scalar operation")
}

func truth(holds bool, x, a float64) float64 {
	switch {
	case holds:
		return 1
	case math.IsNaN(x) || math.IsNaN(a):
		return math.NaN()
	}
	return 0
}
