package policyfile_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"gnrun/ndp"
	"gnrun/ndp/policyfile"
	"gnrun/transitions"
)

// The stored policy is for x' = x + u with the cost x² + u² over three stages, so u = −0.6x at first.
const stored = "testdata/version-1.json"

func checkRegulates(t *testing.T, policy ndp.Controller, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if d, err := policy.Decide(0, []float64{0.5}); err != nil || math.Abs(d.Controls[0]+0.3) > 0.005 || d.Outside {
		t.Errorf("got %+v and error %v, want the control -0.3", d, err)
	}
}

func readStored(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile(stored)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAFileOfVersion1StillOpens(t *testing.T) {
	policy, err := policyfile.Load(strings.NewReader(readStored(t)))
	checkRegulates(t, policy, err)
}

func TestAPolicyForGoFunctionsNeedsItsProblem(t *testing.T) {
	p := &ndp.Problem{
		States:   []ndp.State{{Name: "x", Domain: ndp.Domain{Low: -1, High: 1}}},
		Controls: []ndp.Control{{Name: "u", Domain: ndp.Domain{Low: -1, High: 1}}},
		Stages:   3, Minimize: true,
		Next:    func(at *ndp.Point, next []float64) { next[0] = at.X[0] + at.U[0] },
		Running: func(at *ndp.Point) float64 { return at.X[0]*at.X[0] + at.U[0]*at.U[0] },
	}
	solution, err := transitions.Solve(t.Context(), p, transitions.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := policyfile.Save(&file, solution.Policy); err != nil {
		t.Fatal(err)
	}
	if _, err := policyfile.Load(bytes.NewReader(file.Bytes())); err == nil || !strings.Contains(err.Error(), "LoadFor") {
		t.Errorf("got %v, want the advice to use LoadFor", err)
	}
	policy, err := policyfile.LoadFor(&file, p)
	checkRegulates(t, policy, err)
}

func TestDamagedFilesAreRefused(t *testing.T) {
	text := readStored(t)
	for damaged, want := range map[string]string{
		text[:len(text)/2]: "cut short",
		"x,u\n1,2\n":       "not a policy file",
		"{}":               "not a policy file",
		strings.Replace(text, `"version":1`, `"version":3`, 1):                     "newer",
		strings.Replace(text, `"kind":"ndp"`, `"kind":"other"`, 1):                 "unknown kind",
		strings.Replace(text, `stages: 3`, `stages: 4`, 1):                         "not learned for this problem",
		strings.Replace(text, `"states":["x"]`, `"states":["y"]`, 1):               "is for the states",
		regexp.MustCompile(`"trend":\[.*?\]`).ReplaceAllString(text, `"trend":[]`): "damaged",
	} {
		if _, err := policyfile.Load(strings.NewReader(damaged)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// resaved returns the stored policy in today's format, as if its problem had been in a private folder.
func resaved(t *testing.T) []byte {
	text := regexp.MustCompile(`"file":"[^"]*"`).ReplaceAllString(readStored(t), `"file":"/home/private/x.problem.yaml"`)
	policy, err := policyfile.Load(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := policyfile.Save(&file, policy); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestAPolicyHoldsNoFolder(t *testing.T) {
	if file := string(resaved(t)); strings.Contains(file, "private") || !strings.Contains(file, `"file":"x.problem.yaml"`) {
		t.Errorf("got %.300s", file)
	}
}

func TestEveryChangeOfOneBitIsRefused(t *testing.T) {
	file := resaved(t)
	for i := range 8 * len(file) {
		file[i/8] ^= 1 << (i % 8)
		if _, err := policyfile.Load(bytes.NewReader(file)); err == nil {
			t.Errorf("the file loads with bit %d of byte %d changed", i%8, i/8)
		}
		file[i/8] ^= 1 << (i % 8)
	}
}

func TestWhiteSpaceIsNoDamage(t *testing.T) {
	var indented bytes.Buffer
	if err := json.Indent(&indented, resaved(t), "", "  "); err != nil {
		t.Fatal(err)
	}
	policy, err := policyfile.Load(strings.NewReader("\ufeff" + strings.ReplaceAll(indented.String(), "\n", "\r\n")))
	checkRegulates(t, policy, err)
}
