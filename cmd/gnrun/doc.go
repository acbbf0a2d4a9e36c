package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gnrun/gn"
	"gnrun/internal/outfile"
	"gnrun/nets"
	"gnrun/transitions"
	"gnrun/viz"
	"gnrun/viz/doc"
)

func init() {
	var output string
	var gallery bool
	cmd := &cobra.Command{
		Use:   "doc NET",
		Short: "Describe a net as papers do, in Markdown, LaTeX or HTML",
		Long: `Write a net's figure, each transition's form and index matrix, its predicates, and what the
tokens obtain in each place. LaTeX and HTML are one file. Markdown's figure goes beside it,
as NAME-figure.svg.`,
		Example: `  gnrun doc ndp -o ndp.tex && pdflatex ndp.tex
  gnrun doc model.gn.yaml -o model.md
  gnrun doc --gallery -o gallery.md`,
		Args: func(cmd *cobra.Command, args []string) error {
			if gallery && len(args) > 0 {
				return fmt.Errorf("--gallery shows the shipped nets, and takes no NET")
			} else if gallery {
				return nil
			}
			return oneArg(cmd, args)
		},
		ValidArgsFunction: completeShipped(nets.Nets),
		RunE: func(_ *cobra.Command, args []string) error {
			drawing.Store(true)
			if gallery {
				return writeGallery(output)
			}
			return writeDocument(args[0], output)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the document to `FILE`: .md, .tex or .html")
	cmd.Flags().BoolVar(&gallery, "gallery", false, "write a Markdown page of all the shipped nets, with their figures in a folder of the same name")
	cmd.MarkFlagRequired("output")
	register(cmd)
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func writeSVG(path string, figure *viz.Figure) error {
	return writeOutput(path, func(w io.Writer) error { return figure.Write(w, "svg", nil) })
}

func writeDocument(arg, output string) error {
	format, err := formatOf("-o", output, doc.Formats...)
	if err != nil {
		return err
	}
	figureFile := ""
	if format == "md" {
		figureFile = withoutExtension(output) + "-figure.svg"
	}
	program, figure, err := layOut(arg, output, figureFile)
	if err != nil {
		return err
	}
	if err := writeSVG(figureFile, figure); err != nil {
		return err
	}
	// Methods that share a net differ in its parameters, so show this method's values.
	net := *program.Net()
	net.Params = slices.Clone(net.Params)
	for i, p := range net.Params {
		if value, ok := shippedNet(arg).Params[p.Name]; ok {
			net.Params[i] = gn.Param{Name: p.Name, Value: value}
		}
	}
	return outfile.Write(output, func(w io.Writer) error { return doc.Write(w, format, &net, figure, filepath.Base(figureFile)) })
}

func writeGallery(output string) error {
	if _, err := formatOf("--gallery -o", output, "md"); err != nil {
		return err
	}
	folder := withoutExtension(output)
	if err := outfile.Check([]string{output}, nil); err != nil {
		return badInput(err)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return badInput(err)
	}
	var exhibits []doc.Exhibit
	for _, name := range nets.Nets.Names() {
		program, figure, err := layOut(name)
		if err != nil {
			return err
		}
		if err := writeSVG(filepath.Join(folder, name+".svg"), figure); err != nil {
			return err
		}
		net := program.Net()
		exhibits = append(exhibits, doc.Exhibit{Net: net, FigureFile: filepath.Base(folder) + "/" + name + ".svg", Commands: commandsFor(name, net)})
	}
	return outfile.Write(output, func(w io.Writer) error { return doc.WriteGallery(w, exhibits) })
}

// commandsFor says how to try a shipped net.
func commandsFor(name string, net *gn.Net) []string {
	if slices.ContainsFunc(net.Predicates, func(p gn.Predicate) bool { return !p.When.Given() }) {
		return []string{"gnrun step " + name}
	}
	commands := []string{"gnrun run " + name}
	for _, method := range transitions.Methods() {
		if method.Net == name && method.Name != name {
			commands = append(commands, "gnrun run "+method.Name)
		}
	}
	return commands
}
