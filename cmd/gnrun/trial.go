package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gnrun/ndp/trial"
	"gnrun/viz/plot"
)

type trialCommand struct {
	options                    trial.Options
	vary, starts, noise, steps []string
	plot                       string
	outputs                    outputFlags
}

func init() {
	var c trialCommand
	cmd := &cobra.Command{
		Use:   "trial POLICY",
		Short: "Try a saved policy on plants that differ from its model",
		Long: `Run a policy that "gnrun solve --save" wrote on simulated plants whose parameters and starts are off,
and whose states are measured with noise. Print its objective and how often and how far each limit
breaks. On the same plants, do so for a replay of its controls on the model, and for the problem's
initial policy.

The plants have the problem's own ranges and noise. Where it has none, parameters are up to 10% off and
starts up to 5%, and measurements have an error of 1%; less where that would not be plausible.
In --vary, --start and --noise, a percentage or 0 with no name takes the place of that usual figure.

Exit status: 0 done, even if limits broke, 1 an error while running, 2 bad file or flags, 130 interrupted.`,
		Example: `  gnrun trial policy.json --plot trial.svg
  gnrun trial policy.json --step mu_max=-20%@9
  gnrun trial policy.json --vary 0 --vary Sf=180..220 --start X=20% --noise S=0.05 --json`,
		Args: oneArg,
		RunE: c.main,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.vary, "vary", nil, "spread a parameter over the plants: `NAME=8%` or NAME=LOW..HIGH (repeatable)")
	flags.StringArrayVar(&c.starts, "start", nil, "spread a state's start: `NAME=8%`, NAME=LOW..HIGH or NAME=VALUE (repeatable)")
	flags.StringArrayVar(&c.noise, "noise", nil, "measure a state with a standard deviation: `NAME=2%`, or NAME=0.1 in its unit (repeatable)")
	flags.StringArrayVar(&c.steps, "step", nil, "change a parameter in mid-run: `NAME=-20%` or NAME=VALUE, with @TIME to say when (repeatable)")
	flags.StringArrayVar(&c.options.Set, "set", nil, "give a parameter another value in the plants, unknown to the policy: `NAME=VALUE` (repeatable)")
	flags.IntVar(&c.options.Plants, "plants", trial.DefaultPlants, "simulate `N` plants")
	flags.IntVar(&c.options.Stages, "stages", 0, "cut an infinite horizon off after `N` stages")
	flags.Uint64Var(&c.options.Seed, "seed", 1, "choose the plants by `N`")
	flags.StringVar(&c.plot, "plot", "", "draw the bundles of trajectories in `FILE`: .svg or .png")
	flags.BoolVar(&c.outputs.json, "json", false, "print the result as JSON")
	c.outputs.frameFormat = "svg"
	register(cmd)
}

func (c *trialCommand) main(cmd *cobra.Command, args []string) error {
	o := &c.options
	_, err := formatOf("--plot", c.plot, plot.Formats...)
	err = errors.Join(err, c.outputs.check(args, c.plot),
		parseEach("--vary", c.vary, &o.Vary, parseSpread), parseEach("--start", c.starts, &o.Starts, parseSpread),
		parseEach("--noise", c.noise, &o.Noise, parseNoise), parseEach("--step", c.steps, &o.Steps, parseStep))
	if o.Plants < 1 {
		err = errors.Join(err, fmt.Errorf("got --plants %d, want 1 or more", o.Plants))
	}
	if err != nil {
		return badInput(err)
	}
	policy, err := loadPolicy(args[0])
	if err != nil {
		return badInput(err)
	}
	result, err := trial.Run(cmd.Context(), policy, *o)
	if is[trial.OptionError](err) {
		return badInput(err)
	} else if err != nil {
		return err
	}
	if c.outputs.json {
		err = printJSON(cmd.OutOrStdout(), result)
	} else {
		printTrial(cmd.OutOrStdout(), policy.Problem(), result)
	}
	c.outputs.plotLater(c.plot, result.Charts)
	return c.outputs.drawAll(err)
}

// parseEach reads the values of a flag, each NAME=AMOUNT or a bare amount. What parse returns on a
// fault is the form that it wants.
func parseEach[T any](flag string, texts []string, into *[]T, parse func(name, amount string) (T, string)) error {
	var faults []error
	for _, text := range texts {
		name, amount, named := strings.Cut(text, "=")
		if !named {
			name, amount = "", text
		}
		setting, want := parse(strings.TrimSpace(name), amount)
		if want != "" {
			faults = append(faults, fmt.Errorf("got %s %s, want %s", flag, text, want))
		}
		*into = append(*into, setting)
	}
	return errors.Join(faults...)
}

// parseAmount reads a number, or a percentage as a share. It returns NaN for anything else.
func parseAmount(text string) (x float64, share bool) {
	text, share = strings.CutSuffix(strings.TrimSpace(text), "%")
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsInf(x, 0) {
		return math.NaN(), false
	}
	if share {
		x /= 100
	}
	return x, share
}

func parseSpread(name, amount string) (s trial.Spread, want string) {
	first, second, ranged := strings.Cut(strings.TrimPrefix(amount, "±"), "..")
	low, share := parseAmount(first)
	high, highShare := parseAmount(second)
	switch {
	case !ranged && low >= 0 && (share || name == "" && low == 0):
		return trial.Spread{Name: name, Share: low}, ""
	case name == "":
		return s, "a percentage such as 5%, or 0, or a name as in k=5%"
	case !ranged && !share && !math.IsNaN(low):
		return trial.Spread{Name: name, Range: []float64{low, low}}, ""
	case ranged && !share && !highShare && low <= high:
		return trial.Spread{Name: name, Range: []float64{low, high}}, ""
	}
	return s, fmt.Sprintf("a percentage as in %s=5%%, or values as in %[1]s=0.9..1.1, the lower first", name)
}

func parseNoise(name, amount string) (n trial.Noise, want string) {
	switch x, share := parseAmount(amount); {
	case x >= 0 && (share || x == 0):
		return trial.Noise{Name: name, Share: x}, ""
	case x > 0 && name != "":
		return trial.Noise{Name: name, Deviation: x}, ""
	}
	return n, "a standard deviation such as 2%, or 0, or one for a state as in T=2% or T=0.5"
}

func parseStep(name, amount string) (s trial.Step, want string) {
	amount, at, timed := strings.Cut(amount, "@")
	x, share := parseAmount(amount)
	time, timeShare := parseAmount(at)
	if name == "" || math.IsNaN(x) || timed && (timeShare || math.IsNaN(time)) {
		return s, "a change as in k=-20%, or a new value as in k=0.3, and if you like a time as in k=-20%@9"
	}
	s = trial.Step{Name: name, Share: x}
	if !share {
		s = trial.Step{Name: name, To: &x}
	}
	if timed {
		s.Time = &time
	}
	return s, ""
}
