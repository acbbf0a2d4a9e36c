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
	constants map[int]float64 // by register
	registers int
	reads     []bool // by slot
}

// A segment is machine code, followed by a call of Go code unless it is the last.
type segment struct {
	code          *vec.Code
	fn            *Func
	args, results []int
}

// Compile returns the program that updates all the slots at once.
func (g *Graph) Compile(slots []Slot) *Program {
	var results []Node
	for _, s := range slots {
		if s.Out != s.In || s.In == Zero {
			results = append(results, s.Out)
		}
	}
	steps := emit(g, results)
	// An input that moves to another slot goes by way of a spare name, as its own slot may change.
	outs := make([]Node, len(slots))
	names := Node(len(g.nodes))
	for i, s := range slots {
		if outs[i] = s.Out; s.Out != s.In && g.nodes[s.Out].op == opInput {
			steps = append(steps, step{vec.Load, s.Out, nothing}, step{vec.Store, names, nothing})
			outs[i] = names
			names++
		}
	}
	a := newAllocator(g, int(names), steps, slots, outs)
	var code []vec.Instr
	for at, s := range steps {
		switch s.op {
		case opCall:
			a.p.segments = append(a.p.segments, a.call(at, s.a, code))
			code = nil
		case vec.Store:
			code = append(code, vec.Instr{Op: s.op, A: a.define(at, s.a)})
		default:
			code = append(code, vec.Instr{Op: s.op, A: a.register(s.a), B: a.register(s.b)})
			a.release(at, s.a, s.b)
		}
	}
	for i, out := range outs {
		if r := a.register(out); r != i {
			code = append(code, vec.Instr{Op: vec.Load, A: r}, vec.Instr{Op: vec.Store, A: i})
		}
	}
	code = append(code, vec.Instr{Op: vec.Load})
	a.p.segments = append(a.p.segments, segment{code: vec.Assemble(code)})
	return a.p
}

// An allocator gives nodes their registers. It reuses the one freed last, which is still in cache.
type allocator struct {
	g        *Graph
	p        *Program
	slots    []Slot
	slotOf   map[Node]int // where a result belongs
	assigned []int        // by node; −1 for none
	lastUse  []int        // by node: a step's index
	free     []int
}

func newAllocator(g *Graph, names int, steps []step, slots []Slot, outs []Node) *allocator {
	a := &allocator{
		g: g, slots: slots, slotOf: map[Node]int{},
		p:        &Program{constants: map[int]float64{}, registers: len(slots)},
		assigned: slices.Repeat([]int{-1}, names), lastUse: slices.Repeat([]int{-1}, names),
	}
	for at, s := range steps {
		used := []Node{s.a, s.b}
		if s.op == opCall {
			used = g.operands(s.a)
		}
		for _, n := range used {
			if n != nothing {
				a.lastUse[n] = at
			}
		}
	}
	for i, s := range slots {
		a.p.reads = append(a.p.reads, s.In != Zero && a.lastUse[s.In] >= 0)
		if s.In != Zero {
			a.assigned[s.In] = i
		}
	}
	for i, out := range outs {
		a.slotOf[out], a.lastUse[out] = i, len(steps)
	}
	return a
}

func (a *allocator) fresh() int {
	a.p.registers++
	return a.p.registers - 1
}

func (a *allocator) register(n Node) int {
	if n == nothing {
		return 0
	}
	if a.assigned[n] < 0 {
		v, ok := a.g.Value(n)
		if !ok {
			panic("lanes: an input has no slot")
		}
		a.assigned[n] = a.fresh()
		a.p.constants[a.assigned[n]] = v
	}
	return a.assigned[n]
}

// define finds the register that step at stores n in: its own slot, if that is no longer read.
func (a *allocator) define(at int, n Node) int {
	if i, ok := a.slotOf[n]; ok && (a.slots[i].In == Zero || a.lastUse[a.slots[i].In] < at) {
		a.assigned[n] = i
	} else if last := len(a.free) - 1; last >= 0 {
		a.assigned[n], a.free = a.free[last], a.free[:last]
	} else {
		a.assigned[n] = a.fresh()
	}
	return a.assigned[n]
}

func (a *allocator) release(at int, nodes ...Node) {
	for _, n := range nodes {
		if n == nothing || a.lastUse[n] > at || a.assigned[n] < len(a.slots) {
			continue
		}
		if _, constant := a.p.constants[a.assigned[n]]; !constant {
			a.free = append(a.free, a.assigned[n])
			a.lastUse[n] = math.MaxInt
		}
	}
}

func (a *allocator) call(at int, n Node, before []vec.Instr) segment {
	c := a.g.calls[a.g.nodes[n].bits]
	s := segment{code: vec.Assemble(before), fn: c.fn}
	for _, arg := range c.args {
		s.args = append(s.args, a.register(arg))
	}
	used := slices.Clone(c.args)
	for i := range Node(c.fn.Results) {
		s.results = append(s.results, a.define(at, n+1+i))
		used = append(used, n+1+i)
	}
	a.release(at, used...)
	return s
}

// Reads reports whether the program needs a slot's input.
func (p *Program) Reads(slot int) bool { return p.reads[slot] }

// A Frame is a program's registers, for one goroutine.
type Frame struct {
	*Program
	Regs          []vec.Reg // the slots come first
	fns           []func(args, results []float64)
	args, results []float64
}

// NewFrame returns a frame whose slots are zero.
func (p *Program) NewFrame() *Frame {
	f := &Frame{Program: p, Regs: make([]vec.Reg, p.registers)}
	for r, v := range p.constants {
		f.Fill(r, v)
	}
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
		s.code.Run(f.Regs, n)
		args, results := f.args[:len(s.args)], f.results[:len(s.results)]
		for lane := range n {
			defined := true
			for j, r := range s.args {
				args[j] = f.Regs[r][lane]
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
	return f.segments[len(f.fns)].code.Run(f.Regs, n)
}
