package compile

import (
	"slices"
	"strings"
)

// checkTour finds the names in a tour that the net lacks. Nothing of a tour reaches a run.
func (c *compiler) checkTour() {
	known := func() []string { return slices.Concat(keysOf(c.PlaceIndex)(), keysOf(c.transitionIndex)()) }
	for _, stop := range c.Net.Tour {
		if strings.TrimSpace(stop.Text) == "" {
			c.errs.Errorf(stop.Pos, "a stop of the tour has no text").Remedy("give it text: what the reader should see there")
		}
		refs := stop.Show
		if stop.At.Name != "" {
			refs = append(slices.Clip(refs), stop.At)
		}
		for _, ref := range refs {
			_, isPlace := c.PlaceIndex[ref.Name]
			_, isTransition := c.transitionIndex[ref.Name]
			if !isPlace && !isTransition {
				c.errs.Unknown(ref.Pos, "place or transition", ref.Name, "in the tour", known)
			}
		}
	}
}
