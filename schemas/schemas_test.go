package schemas

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

func validator(t *testing.T, kind string) func(text []byte) error {
	schema, err := jsonschema.NewCompiler().Compile(kind + ".schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return func(text []byte) error {
		var document any
		if err := yaml.Load(text, &document); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}
}

func TestEveryShippedFileFitsItsSchema(t *testing.T) {
	for kind, suffix := range map[string]string{"net": ".gn.yaml", "problem": ".problem.yaml"} {
		validate, files := validator(t, kind), 0
		for _, dir := range []string{"../nets", "../testdata"} {
			err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
				if err != nil || !strings.HasSuffix(name, suffix) {
					return err
				}
				files++
				text, err := os.ReadFile(dir + "/" + name)
				if err := validate(text); err != nil {
					t.Errorf("%s: %v", name, err)
				}
				return err
			})
			if err != nil {
				t.Error(err)
			}
		}
		if files < 5 {
			t.Errorf("found only %d files of %s", files, suffix)
		}
	}
}

func TestSchemasRefuseMistakes(t *testing.T) {
	const net = "transitions: {Z: {matrix: {a: {b: true}}}}\n"
	const problem = "states: {x: 1}\ncontrols: {u: [0, 1]}\nnext: {x: x + u}\nminimize: {running: x}\n"
	for kind, texts := range map[string][]string{
		"net":     {net, net + "place: {}", net + "places: {a: {capasity: 1}}", net + "tokens: [{name: a}]", "transitions: {Z: {matrix: {}, split: some}}"},
		"problem": {problem + "horizon: {stages: 2}", problem + "horizon: {stage: 2}", problem + "horizon: {stages: 2}\nnoize: {}"},
	} {
		validate := validator(t, kind)
		for i, text := range texts {
			if err := validate([]byte(text)); (err == nil) != (i == 0) {
				t.Errorf("%q: got %v; only the first is valid", text, err)
			}
		}
	}
}
