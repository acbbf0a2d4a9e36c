package main

import (
	"testing"

	"gnrun/nets"
)

func TestNoShippedFileHasAFinding(t *testing.T) {
	for _, name := range append(nets.Nets.Names(), nets.Problems.Names()...) {
		for _, f := range checkFile(name, &netFlags{}) {
			t.Error(f)
		}
	}
}
