// Package sparse is the storage of a finite Markov decision process. Package mdp fills and reads
// it. It lies below package ndp, so that a problem that was given as a table can carry its rows.
package sparse

// A Table is the rows of a problem, with every action that may lead to an infeasible state removed.
type Table struct {
	Layers [][]*Block // one, or one for each stage and one for the end
	Rest   []int32    // without a discount, each state's action that can go on for ever at no reward, or -1

	// What the rows were checked for.
	States, Actions, Stages int
	Discount                float64
	Minimize                bool
}

// A Block holds consecutive states, in compressed sparse rows. A pair is a state with one of its
// actions. A state without actions is terminal, or infeasible if its final term is NaN.
type Block struct {
	First []int32   // each state's first pair, and the end
	Final []float64 // by state

	Action []int32 // by pair
	Reward []float64
	Row    []int32 // each pair's first outcome, and the end

	Next []int32 // by outcome
	Prob []float64
}
