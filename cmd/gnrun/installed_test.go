package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestInstalled gets the program and the packages as users do, from the last commit. It takes minutes.
func TestInstalled(t *testing.T) {
	if os.Getenv("GNRUN_INSTALL_TESTS") == "" {
		t.Skip("set GNRUN_INSTALL_TESTS=1 to build and install the program")
	}
	params := scriptParams(t, "testdata/install")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Vars = append(env.Vars, os.Environ()...) // the go command's own settings
		env.Setenv("TARGET", runtime.GOOS+"-"+runtime.GOARCH)
		env.Setenv("PWD", env.WorkDir)
		return setup(env)
	}
	// "program N FILE" saves the Nth whole Go program on the page about the Go API.
	var programs []string
	for _, block := range fenced.FindAllStringSubmatch(readPage(t, "docs/go.md"), -1) {
		if strings.HasPrefix(block[2], "package main") {
			programs = append(programs, block[2])
		}
	}
	params.Cmds["program"] = func(ts *testscript.TestScript, _ bool, args []string) {
		path := ts.MkAbs(args[1])
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
		ts.Check(os.WriteFile(path, []byte(programs[args[0][0]-'1']), 0o666))
	}
	testscript.Run(t, params)
}
