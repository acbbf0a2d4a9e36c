package gn

import "errors"

// ErrSeenEnough is what an observer returns to be shown no more steps. The run goes on, at full speed.
var ErrSeenEnough = errors.New("the observer has seen enough")

// EventVersion is the format version of Step and of the traces made from it.
const EventVersion = 1

// A Token is a token as it stood at some moment.
type Token struct {
	ID       int64 // from 1; a token keeps it until it splits or unites with another
	Name     string
	Priority float64
	Ready    int64   // the first step in which it may move
	Chars    []Field // in the order in which the net first mentions them
}

// Char returns the value of a characteristic.
func (t Token) Char(name string) (Value, bool) {
	for _, c := range t.Chars {
		if c.Name == name {
			return c.Value, true
		}
	}
	return Value{}, false
}

// A Step is everything that happened in one step. Steps in which nothing happened are not reported.
//
// The marking follows from the steps alone (see Marking): each Route with a To takes its token out
// of From, and then each Arrival replaces any of its Parents still in Place.
//
// The engine reuses the memory of a Step, so an observer that keeps one must Clone it.
type Step struct {
	Step     int64
	Time     float64
	Firings  []Firing  // by priority, then file order
	Arrivals []Arrival // those that transitions brought, in the order of Firings, and then entries
}

// A Firing is one transition's part in a step.
type Firing struct {
	Transition string
	Marked     []string // the inputs that held a ready token: the truths in its type
	Action     []Field  // the results of its action, if any was needed
	Routes     []Route  // the tokens tried, in order
}

// A Route says where a token went, or why it stayed. A token that stayed is tried again only
// when something that it depends on changes, so its last Route stands until then.
type Route struct {
	Token      int64
	Name       string
	From       string
	To         []string
	Stayed     Reason    // "" if To is not empty
	Cells      []Outcome // the cells of its row that are not plainly false, in the order tried
	Predicates []Field   // the named predicates evaluated for it
}

// A Reason says why a token stayed.
type Reason string

// The reasons. The last three come only from Run.Why, as such tokens are not tried.
const (
	Refused   Reason = "refused"   // no predicate held
	Blocked   Reason = "blocked"   // an output was full, or an arc's capacity spent
	Unmatched Reason = "unmatched" // a join had no partner for it, or a partner had no output
	Delayed   Reason = "delayed"   // it is not ready yet
	Queued    Reason = "queued"    // it is ready, but has not had its turn
	Finished  Reason = "finished"  // no transition reads its place
)

// An Outcome is what became of one cell of the matrix, for one token.
type Outcome struct {
	To      string
	Verdict Verdict
}

// A Verdict is the state of a cell.
type Verdict string

// The verdicts.
const (
	True  Verdict = "true"
	False Verdict = "false"
	Full  Verdict = "full"  // the output had no room
	Spent Verdict = "spent" // the arc's capacity was used up
)

// An Arrival is a token as it came to rest: after uniting, and after the place's set, keep and name.
type Arrival struct {
	Place   string
	Token   Token
	Parents []int64  // the tokens it came from: its own ID after a plain move, none for a plain entry
	Written []string // the characteristics that were assigned here
	Entered bool     // it came from an entry
	Dropped bool     // the place is a sink
}
