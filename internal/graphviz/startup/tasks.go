//go:build gc && !go1.27

package startup

import _ "unsafe" // for go:linkname

//go:linkname wasm github.com/goccy/go-graphviz/internal/wasm..inittask
var wasm task

//go:linkname cgraph github.com/goccy/go-graphviz/cgraph..inittask
var cgraph task

//go:linkname gvc github.com/goccy/go-graphviz/gvc..inittask
var gvc task

// tasks lists the library's packages that have init functions, each after those it imports.
func tasks() []*task { return []*task{&wasm, &cgraph, &gvc} }
