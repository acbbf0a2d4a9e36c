//go:build !gc || go1.27

package startup

func tasks() []*task { return nil }
