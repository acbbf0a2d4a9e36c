package lanes

import (
	"math"
	"slices"

	"gnrun/internal/vec"
)

// A step is an instruction or a call whose registers are still named by the nodes they hold.
type step struct {
	op     vec.Op
	result Node
	args   []Node
}

// steps lists the operations that the results need. A product that only one sum reads is fused into it.
func (g *Graph) steps(results []Node) []step {
	uses := g.uses(results)
	var steps []step
	for n := Node(len(g.nodes) - 1); n >= 0; n-- {
		d := g.nodes[n]
		if uses[n] == 0 || d.op == opConst || d.op == opInput || d.op == opResult {
			continue
		}
		s := step{d.op, n, g.operands(n)}
		// The later operand is tried first, as the earlier one is likely ready sooner.
		for i := 1; i >= 0 && (s.op == vec.Add || s.op == vec.Sub); i-- {
			if product := d.args[i]; g.nodes[product].op == vec.Mul && uses[product] == 1 {
				s.op = vec.MulAdd
				if d.op == vec.Sub {
					s.op = [2]vec.Op{vec.MulSub, vec.MulSubFrom}[i]
				}
				s.args, uses[product] = append(slices.Clone(g.operands(product)), d.args[1-i]), 0
			}
		}
		steps = append(steps, s)
	}
	slices.Reverse(steps)
	return steps
}

// Compile returns the program that updates all the slots at once.
func (g *Graph) Compile(slots []Slot) *Program {
	var results []Node
	for _, s := range slots {
		results = append(results, s.Out)
	}
	steps := g.steps(results)
	// An input that moves to another slot goes by way of a spare name, as its own slot may change.
	names := len(g.nodes)
	for i, s := range slots {
		if s.Out != s.In && g.nodes[s.Out].op == opInput {
			steps = append(steps, step{vec.Move, Node(names), []Node{s.Out}})
			results[i] = Node(names)
			names++
		}
	}
	a := newAllocator(g, names, steps, slots, results)
	var code []vec.Instr
	for at, s := range steps {
		args := a.read(at, s.args)
		if s.op == opCall {
			a.call(at, s, args, code)
			code = nil
			continue
		}
		in := vec.Instr{Op: s.op, Dst: a.define(at, s.result)}
		copy(in.Args[:], args)
		code = append(code, in)
	}
	for i, from := range a.read(-1, results) {
		if from.Reg != i {
			code = append(code, vec.Instr{Op: vec.Move, Dst: i, Args: [3]vec.Operand{from}})
		}
	}
	a.p.segments = append(a.p.segments, segment{code: vec.Assemble(code, func(r int) bool { return r < len(slots) })})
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

func newAllocator(g *Graph, names int, steps []step, slots []Slot, results []Node) *allocator {
	a := &allocator{
		g: g, slots: slots, slotOf: map[Node]int{}, p: &Program{registers: len(slots)},
		assigned: slices.Repeat([]int{-1}, names), lastUse: slices.Repeat([]int{-1}, names),
	}
	for at, s := range steps {
		for _, n := range s.args {
			a.lastUse[n] = at
		}
	}
	for i, s := range slots {
		a.p.reads = append(a.p.reads, s.In != Zero && a.lastUse[s.In] >= 0)
		if s.In != Zero {
			a.assigned[s.In] = i
		}
	}
	for i, out := range results {
		a.slotOf[out], a.lastUse[out] = i, len(steps)
	}
	return a
}

// read returns the operands for some nodes, and frees the registers that step at is the last to read.
func (a *allocator) read(at int, nodes []Node) []vec.Operand {
	operands := make([]vec.Operand, len(nodes))
	for i, n := range nodes {
		operands[i].Reg = a.assigned[n]
		if a.assigned[n] < 0 {
			v, ok := a.g.Value(n)
			if !ok {
				panic("lanes: an input has no slot")
			}
			operands[i].Const = v
		} else if a.lastUse[n] <= at && a.assigned[n] >= len(a.slots) {
			a.free, a.lastUse[n] = append(a.free, a.assigned[n]), math.MaxInt
		}
	}
	return operands
}

// define finds the register that step at writes n to: its own slot, if that is no longer read.
func (a *allocator) define(at int, n Node) int {
	if i, ok := a.slotOf[n]; ok && (a.slots[i].In == Zero || a.lastUse[a.slots[i].In] <= at) {
		a.assigned[n] = i
	} else if last := len(a.free) - 1; last >= 0 {
		a.assigned[n], a.free = a.free[last], a.free[:last]
	} else {
		a.assigned[n] = a.p.registers
		a.p.registers++
	}
	return a.assigned[n]
}

// call ends a segment.
func (a *allocator) call(at int, s step, args []vec.Operand, code []vec.Instr) {
	fn := a.g.calls[a.g.nodes[s.result].bits].fn
	keep := func(r int) bool {
		return !slices.Contains(a.free, r) || slices.ContainsFunc(args, func(arg vec.Operand) bool { return arg.Reg == r })
	}
	seg := segment{code: vec.Assemble(code, keep), fn: fn, args: args}
	var results []Node
	for i := range Node(fn.Results) {
		results = append(results, s.result+1+i)
		seg.results = append(seg.results, a.define(at, s.result+1+i))
	}
	a.read(at, results)
	a.p.segments = append(a.p.segments, seg)
}
