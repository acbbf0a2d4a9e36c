package player

import (
	"path/filepath"
	"strings"

	"gnrun/gn"
	"gnrun/internal/diag"
)

// A page is passed on, and its maker's folders are private. So it names a file without its folder.

// withoutFolder shortens a parameter that is a path out of the working folder.
func withoutFolder(v gn.Value) gn.Value {
	if path, ok := v.Text(); ok && filepath.Ext(path) != "" && (filepath.IsAbs(path) || strings.HasPrefix(path, "..")) {
		return gn.Text(filepath.Base(path))
	}
	return v
}

// errorText words an error without the folders of the files that it points into, or that parameters name.
func errorText(err error, params []gn.Field) string {
	var faults diag.List
	faults.Add(err)
	text := err.Error()
	for _, p := range params {
		if path, ok := p.Value.Text(); ok && withoutFolder(p.Value) != p.Value {
			text = strings.ReplaceAll(text, path, filepath.Base(path))
		}
	}
	for _, fault := range faults {
		if dir, _ := filepath.Split(fault.Pos.Name()); dir != "" {
			text = strings.ReplaceAll(text, dir, "")
		}
	}
	return text
}
