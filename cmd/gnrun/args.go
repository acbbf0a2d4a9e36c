package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gnrun/nets"
)

// oneArg accepts exactly one argument, and names it as the command's Use line does.
func oneArg(cmd *cobra.Command, args []string) error {
	what := strings.Fields(cmd.Use)[1]
	switch len(args) {
	case 0:
		return fmt.Errorf("%s needs a %s", cmd.Name(), what)
	case 1:
		return nil
	}
	return fmt.Errorf("%s takes one %s, but got %d: %s", cmd.Name(), what, len(args), strings.Join(args, " "))
}

// completeShipped completes the names of shipped files. When none fits, the shell offers files.
func completeShipped(catalogues ...nets.Catalogue) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		var names []string
		for _, catalogue := range catalogues {
			for _, name := range catalogue.Names() {
				if strings.HasPrefix(name, typed) {
					names = append(names, name)
				}
			}
		}
		return names, cobra.ShellCompDirectiveDefault
	}
}
