// Package lazy, imported for its effect, puts off the start of go-graphviz until package graphviz
// first renders. It is for commands only: a program that also calls the library directly would
// find it uninitialised.
//
// It must not import os, so that it is initialised before package cache and the library.
package lazy

import "gnrun/internal/graphviz/startup"

func init() { startup.Hold() }
