package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gnrun/cmd/gnrun/internal/control"
	"gnrun/internal/infile"
	"gnrun/ndp"
	"gnrun/ndp/policyfile"
)

func init() {
	register(&cobra.Command{
		Use:   "control POLICY [STATES]",
		Short: "Answer measured states with a saved policy's controls",
		Long: `Read measured states from the file STATES or from standard input, and answer each at once with
the controls of a policy that "gnrun solve --save" wrote.

The states are CSV with a header, or JSON with one object on each line; the answers take the same
form. A row names every state, and gives its stage (from 0) or its time. Rows with neither count
as the stages 0, 1, 2 and so on. Other columns are ignored, but one that may be a time is then refused.
Send a run's rows in order: the policy corrects its model by how each stage came out. If the problem
reads prev(u), that is the last answer, unless a column prev(u) says what was really applied.

Each answer has the controls, the estimated value from there on, and two flags:
  outside   the state is unlike those that the policy learned from, so the controls may be poor
  feasible  the state is possible, and the constraints hold now and at the end of the stage

A faulty row gets a message and an answer without controls; the rows after it are still answered.

Exit status: 0 done, 2 a bad file or a faulty row, 130 interrupted.`,
		Example: `  gnrun control policy.json measured.csv
  echo '{"stage": 0, "Pm": 0, "Pt": 0, "X": 1, "S": 5, "V": 1}' | gnrun control policy.json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 {
				return fmt.Errorf("control takes a POLICY and one file of STATES, but got %d files", len(args))
			}
			return oneArg(cmd, args[:min(len(args), 1)])
		},
		RunE: runControl,
	})
}

func runControl(cmd *cobra.Command, args []string) error {
	policy, err := loadPolicy(args[0])
	if err != nil {
		return badInput(err)
	}
	screen, err := ndp.NewScreen(policy.Problem())
	if err != nil {
		return badInput(err)
	}
	session := control.Session{Policy: policy, Screen: screen, Name: "stdin", In: os.Stdin, Out: cmd.OutOrStdout(), Notes: cmd.ErrOrStderr()}
	if len(args) > 1 && args[1] != "-" {
		file, err := os.Open(args[1])
		if err != nil {
			return badInput(infile.Fault(args[1], err))
		}
		defer file.Close()
		session.Name, session.In = args[1], file
	} else if term.IsTerminal(int(os.Stdin.Fd())) {
		session.Typed = true
		fmt.Fprintf(session.Notes, "Type the header %s and then a row for each measurement, or lines of JSON. Ctrl-C ends.\n",
			printable(control.Header(policy.Problem())))
	}
	faults, err := session.Run(cmd.Context())
	if err == nil && faults > 0 {
		return exitBadInput
	}
	return badInput(err)
}

func loadPolicy(path string) (ndp.Controller, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, infile.Fault(path, err)
	}
	defer file.Close()
	policy, err := policyfile.Load(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return policy, nil
}
