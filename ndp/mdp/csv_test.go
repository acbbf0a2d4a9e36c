package mdp

import (
	"strings"
	"testing"

	"gnrun/ndp"
)

const header = "state,action,next_state,probability,reward\n"

func tableValue(text string, set ...string) (float64, error) {
	p, err := ReadTable(ndp.Source{File: "t.csv", Text: text, Set: set})
	if err != nil {
		return 0, err
	}
	return must(improvements(0, Sensible)(must(tableModel(p))).Policy(background)).Objective(), nil
}

func TestTables(t *testing.T) {
	// Each try ends with the chance 1/2, and the rewards average 3.
	const tries = "2,try,2,0.5,2\n2,try,1,0.5,4\n2,quit,1,1,5\n"
	for name, c := range map[string]struct {
		text string
		set  []string
		want float64
	}{
		"a state without rows ends":   {header + tries, nil, 6},
		"so does an absorbing one":    {header + tries + "1,stay,1,1,0\n", nil, 6},
		"costs":                       {"s,a,next,p,cost\n" + tries, nil, 5},
		"a discount":                  {header + tries, []string{"discount=0.875"}, 3 / (1 - 0.4375)},
		"stages":                      {header + tries, []string{"stages=2"}, 5.5},
		"another start":               {header + tries, []string{"start=1"}, 0},
		"numbers written two ways":    {header + strings.Replace(tries, "2,try,2,", "2.0,try,2,", 1), nil, 6},
		"from a spreadsheet":          {"\ufeffTries\r\nState;Action;Next state;Probability;Reward\r\n2;try;2;0,5;2\r\n\r\n2;try;1;0,5;4\r\n", nil, 6},
		"identifiers":                 {header + "01,go,1,1,1\n1,go,1.10,1,1\n1.10,go,1.1,1,1\n", nil, 3},
		"numbered names":              {header + "room1,go,room2,1,1\n", nil, 1},
		"lettered names":              {header + "room_a,go,room_b,1,1\nroom_b,go,room_c,1,1\n", nil, 2},
		"short names":                 {header + "H,toss,HT,1,1\n", nil, 1},
		"a near name declared to end": {header + "old,sell,sold,1,4\nsold,stay,sold,1,0\n", nil, 4},
		"rounded thirds":              {header + "a,go,b,0.3333,3\na,go,c,0.3333,3\na,go,d,0.3333,3\n", nil, 3},
	} {
		if got, err := tableValue(c.text, c.set...); err != nil || got < c.want-1e-12 || got > c.want+1e-12 {
			t.Errorf("%s: got %v and %v, want %v", name, got, err, c.want)
		}
	}
}

func TestFaultsInTables(t *testing.T) {
	for _, c := range []struct{ text, set, want string }{
		{header + "a,go,b,0.5,0\na,go,a,0.4,0\n", "", "t.csv:2:1: the probabilities from state a with action go add up to 0.9"},
		{header + "a,go,b,-1,0\n", "", "t.csv:2:8: the probability -1"},
		{header + "a,go,b,0/0,0\n", "", "not between 0 and 1"},
		{header + "a,go,b,1,much\n", "", "t.csv:2:10"},
		{header + "a,,b,1,0\n", "", "the action is missing"},
		{header + "a,go,A,1,1\n", "", "only in letter case"},
		{header + "low,go,high,1,1\nhigh,go,lwo,1,1\n", "", `t.csv:3:1: the next state "lwo" has no rows of its own; did you mean "low"?`},
		{header + "class1,go,class2,1,1\nclass2,go,clas2,1,1\n", "", `did you mean "class2"?`},
		{header + "low,go,high,1,1\nhigh,go,end,1,1\nhig,run,end,1,9\n", "", `t.csv:4:1: no row leads to the state "hig"; did you mean "high"?`},
		{header, "", "no rows"},
		{"state,action,probability,reward\na,go,1,0\n", "", "no column next_state"},
		{"s,a,next,p,reward,cost\na,go,b,1,0,0\n", "", "mean the same"},
		{header + "a,go,a,1,1\n", "", "--set discount"},
		{header + "a,go,a,1,1\n", "discount=1.5", "at most 1"},
		{header + "a,go,a,1,1\n", "discont=0.5", `did you mean "discount"`},
		{header + "a,go,b,1,1\n", "start=c", "not a state"},
	} {
		if _, err := tableValue(c.text, strings.Fields(c.set)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add(header + "2,try,2,0.5,2\n2,try,1,1/2,4\n2,quit,1,1,5\n")
	f.Add("s;a;next;p;cost\nx;go;y;1;0,5\ny;go;x;1;0\ny;stop;z;1;1e300\n")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ReadTable(ndp.Source{File: "t.csv", Text: text})
		if err != nil {
			return
		}
		if _, err := ndp.Compile(p); err != nil {
			t.Errorf("the table was read, but its problem is refused: %v", err)
		}
	})
}
