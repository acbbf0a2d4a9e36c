package gn_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"gnrun/gn"
)

// go doc shows only the comment of an alias, so that comment must name every field and method.
func TestAliasesDocumentTheirMembers(t *testing.T) {
	fset := token.NewFileSet()
	var files []*ast.File
	for _, path := range must(filepath.Glob("*.go")) {
		files = append(files, must(parser.ParseFile(fset, path, nil, parser.ParseComments)))
	}
	comments := map[string]string{}
	for _, typ := range must(doc.NewFromFiles(fset, files, "gnrun/gn")).Types {
		comments[typ.Name] = typ.Doc
	}
	seen := map[reflect.Type]bool{}
	var visit func(typ reflect.Type)
	visit = func(typ reflect.Type) {
		if seen[typ] {
			return
		}
		seen[typ] = true
		var members []string
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				if field.IsExported() && field.Name != "Pos" {
					members = append(members, field.Name)
					visit(field.Type)
				}
			}
		}
		if !strings.HasPrefix(typ.PkgPath(), "gnrun/gn/internal/") {
			return
		}
		for method := range reflect.PointerTo(typ).Methods() {
			members = append(members, method.Name)
		}
		for _, name := range members {
			if !regexp.MustCompile(`\b` + name + `\b`).MatchString(comments[typ.Name()]) {
				t.Errorf("the comment of gn.%s does not mention %s", typ.Name(), name)
			}
		}
	}
	for _, root := range []any{gn.Net{}, gn.Type{}, gn.Library{}, gn.Result{}, gn.Step{}, gn.Replay{}, gn.Question{}, gn.Progress{}, gn.RunError{}} {
		visit(reflect.TypeOf(root))
	}
}
