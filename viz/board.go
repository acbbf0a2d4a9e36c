package viz

import (
	"container/list"

	"gnrun/gn"
)

// A board follows which tokens lie where. Unlike a gn.Replay it keeps only their names,
// so looking at it costs the same however many there are.
type board struct {
	place  map[string]int
	queues []list.List // of names, by place
	tokens map[lodger]*list.Element
}

type lodger struct {
	place int
	id    int64
}

func (f *Figure) newBoard() *board {
	return &board{f.place, make([]list.List, len(f.Places)), map[lodger]*list.Element{}}
}

func (b *board) put(place string, t gn.Token) {
	i := b.place[place]
	b.tokens[lodger{i, t.ID}] = b.queues[i].PushBack(t.Name)
}

func (b *board) take(place string, id int64) {
	if key := (lodger{b.place[place], id}); b.tokens[key] != nil {
		b.queues[key.place].Remove(b.tokens[key])
		delete(b.tokens, key)
	}
}

// depart is the first half of a step, and arrive the second.
func (b *board) depart(step *gn.Step) {
	for _, firing := range step.Firings {
		for _, route := range firing.Routes {
			if len(route.To) > 0 {
				b.take(route.From, route.Token)
			}
		}
	}
}

func (b *board) arrive(step *gn.Step) {
	for _, a := range step.Arrivals {
		for _, parent := range a.Parents {
			b.take(a.Place, parent)
		}
		if !a.Dropped {
			b.put(a.Place, a.Token)
		}
	}
}

func (b *board) heaps() []heap {
	heaps := make([]heap, len(b.queues))
	for i := range b.queues {
		for e := b.queues[i].Front(); e != nil && heaps[i].count < fewTokens; e = e.Next() {
			heaps[i].add(e.Value.(string))
		}
		heaps[i].count = b.queues[i].Len()
	}
	return heaps
}
