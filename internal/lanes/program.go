package lanes

import (
	"math"
	"slices"

	"gnrun/internal/vec"
)

// A Slot is a register that a program shares with its caller: it holds the input In before a run
// and the result Out after it. In is Zero for a slot that is only written, and Out is In for one
// that is only read.
type Slot struct{ In, Out Node }

// A Program is compiled formulas. Goroutines may share it, each with its own Frame.
type Program struct {
	segments  []segment
	registers int
	reads     []bool // by slot
}

// A segment is vector code, followed by a call of Go code unless it is the last.
type segment struct {
	code    *vec.Code
	fn      *Func
	args    []vec.Operand
	results []int
}

// Reads reports whether the program needs a slot's input.
func (p *Program) Reads(slot int) bool { return p.reads[slot] }

// A Frame is a program's registers, for one goroutine.
type Frame struct {
	*Program
	Regs          []vec.Reg // the slots come first
	scratch       []vec.Reg
	fns           []func(args, results []float64)
	args, results []float64
}

// NewFrame returns a frame whose slots are zero.
func (p *Program) NewFrame() *Frame {
	f := &Frame{Program: p, Regs: make([]vec.Reg, p.registers)}
	scratch := 0
	for _, s := range p.segments {
		scratch = max(scratch, s.code.Scratch())
	}
	f.scratch = make([]vec.Reg, scratch)
	for _, s := range p.segments[:len(p.segments)-1] {
		f.fns = append(f.fns, s.fn.New())
		f.args, f.results = slices.Grow(f.args, len(s.args)), slices.Grow(f.results, len(s.results))
	}
	return f
}

// Fill sets every lane of a slot.
func (f *Frame) Fill(slot int, v float64) {
	r := &f.Regs[slot]
	for i := range r {
		r[i] = v
	}
}

// Run updates the first n lanes of the slots, and may spoil the others. Bit i of the result is
// set if lane i of slot 0 is then other than 0.
func (f *Frame) Run(n int) uint32 {
	for i, fn := range f.fns {
		s := &f.segments[i]
		s.code.Run(f.Regs, f.scratch, n)
		args, results := f.args[:len(s.args)], f.results[:len(s.results)]
		for lane := range n {
			defined := true
			for j, arg := range s.args {
				args[j] = arg.Const
				if arg.Reg >= 0 {
					args[j] = f.Regs[arg.Reg][lane]
				}
				defined = defined && !math.IsNaN(args[j])
			}
			if defined {
				fn(args, results)
			}
			for j, r := range s.results {
				if !defined {
					results[j] = math.NaN()
				}
				f.Regs[r][lane] = results[j]
			}
		}
	}
	return f.segments[len(f.fns)].code.Run(f.Regs, f.scratch, n)
}
