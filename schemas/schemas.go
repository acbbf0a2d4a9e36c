// Package schemas holds the JSON Schemas of net files and problem files.
package schemas

import "embed"

// Files has net.schema.json and problem.schema.json.
//
//go:embed *.schema.json
var Files embed.FS
