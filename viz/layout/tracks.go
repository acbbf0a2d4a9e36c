package layout

import (
	"cmp"
	"math"
	"slices"
)

// A riser is a vertical line in a channel, and the horizontal lines at its two ends. It is a
// U-turn if both lead to the same side of the channel, and otherwise a jog.
type riser struct {
	link     *link
	from, to float64 // heights, in the direction of travel
	track    int     // from 0 at the left
	after    *riser  // one that must stand to its left
	placed   bool
}

func (r *riser) overlaps(s *riser) bool {
	return min(r.from, r.to) <= max(s.from, s.to) && min(s.from, s.to) <= max(r.from, r.to)
}

func (r *riser) turnsRight() bool { return r.link.turns() && r.link.from.right }

// rank orders risers from left to right so that only those cross which must: U-turns nest against
// their own side, and parallel jogs form a staircase.
func (r *riser) rank() (class int, key float64) {
	length := math.Abs(r.to - r.from)
	switch {
	case r.turnsRight():
		return 3, -length
	case r.link.turns():
		return 0, length
	case r.to < r.from:
		return 1, r.from
	}
	return 2, -r.from
}

// tracks returns the risers of a channel, each link's in the order of travel, and the number of tracks.
func (h *heights) tracks(links []*link) ([]*riser, int) {
	var risers []*riser
	for _, l := range links {
		if from, to := h.y(l.from.level), h.y(l.to.level); from != to {
			risers = append(risers, &riser{link: l, from: from, to: to})
		}
	}
	risers = separateJogs(risers)
	ranked := slices.SortedStableFunc(slices.Values(risers), func(a, b *riser) int {
		classA, keyA := a.rank()
		classB, keyB := b.rank()
		return cmp.Or(cmp.Compare(classA, classB), cmp.Compare(keyA, keyB))
	})
	var placed []*riser
	count := 0
	var place func(r *riser)
	place = func(r *riser) {
		if r == nil || r.placed {
			return
		}
		place(r.after)
		for _, s := range placed {
			if r.overlaps(s) {
				r.track = max(r.track, s.track+1)
			}
		}
		r.placed = true
		placed = append(placed, r)
		count = max(count, r.track+1)
	}
	for _, r := range ranked {
		place(r)
	}
	// U-turns into the next column keep close to it.
	for i, r := range slices.Backward(placed) {
		if r.turnsRight() {
			r.track = count - 1
			for _, s := range placed[i+1:] {
				if r.overlaps(s) {
					r.track = min(r.track, s.track-1)
				}
			}
		}
	}
	return risers, count
}

// separateJogs keeps two jogs from sharing a stretch of line: where one leaves the left side at the
// height at which another reaches the right side, it must turn off first. If jogs wait for each
// other in a ring, one of them takes two steps, through a height that no other line has.
func separateJogs(risers []*riser) []*riser {
	leaving := map[float64]*riser{}
	for _, r := range risers {
		if !r.link.turns() {
			leaving[r.from] = r
		}
	}
	for _, r := range risers {
		if !r.link.turns() {
			r.after = leaving[r.to]
		}
	}
	taken, seen := map[float64]bool{}, map[*riser]bool{}
	for _, r := range risers { // not the second steps, which are appended
		for s := r; s != nil && !seen[s]; s = s.after {
			seen[s] = true
			if s.after != r {
				continue
			}
			half := math.Copysign(unit/2, r.to-r.from)
			middle := r.from + half
			for taken[middle] {
				middle += 2 * half
			}
			taken[middle] = true
			risers = append(risers, &riser{link: r.link, from: middle, to: r.to, after: r.after})
			r.to, r.after = middle, nil
		}
	}
	return risers
}
