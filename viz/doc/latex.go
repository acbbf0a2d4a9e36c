package doc

import (
	"fmt"
	"slices"
	"strings"

	"gnrun/viz/layout"
)

// latex writes an article for pdflatex. It uses only TikZ and packages of the standard
// distribution, and loads Greek and Cyrillic fonts only for a net that has such words.
type latex struct {
	strings.Builder
	layout    *layout.Layout
	encodings []string
}

const preamble = `\usepackage[margin=25mm]{geometry}
\usepackage{tikz}
\usetikzlibrary{arrows.meta}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6ex}
\renewcommand{\labelitemi}{--}
% \gnfit{WIDTH}{BOX} shrinks a box that is too wide.
\newsavebox{\gnbox}
\newcommand{\gnfit}[2]{\sbox{\gnbox}{#2}\ifdim\wd\gnbox>#1\resizebox{#1}{!}{\usebox{\gnbox}}\else\usebox{\gnbox}\fi}
\DeclareRobustCommand{\gnscript}[2]{{\fontencoding{#1}\selectfont#2}}
\newenvironment{gnlist}{\begin{itemize}\raggedright\setlength{\itemsep}{0pt}\setlength{\parskip}{0.3ex}}{\end{itemize}}
\newcommand{\gnsep}{\penalty500\ } % a space at which a formula breaks only if it must
\DeclareRobustCommand{\gnbreak}{\nobreak\hfil\penalty0\hfilneg} % a place at which a very long word may break
\makeatletter\@beginparpenalty=10000\makeatother % a list or a matrix stays with the line before it
\frenchspacing
\sloppy
\begin{document}
`

// A matrix larger than this is set in parts, so that it neither shrinks out of sight nor outgrows the page.
const (
	matrixCharacters = 95
	matrixRows       = 36
)

func (l *latex) set(p phrase) string {
	return p.set(func(s span) string {
		switch {
		case s.style == plain:
			return l.escape(s.text, false)
		case s.style == code:
			return `\texttt{` + l.escape(s.text, true) + `}`
		case s.style == symbol && mathLetter(s.text) != "" && s.index == "":
			return `$` + mathLetter(s.text) + `$`
		case s.style == symbol && mathLetter(s.text) != "" && strings.Trim(s.index, "0123456789,") == "":
			return `$` + mathLetter(s.text) + `_{` + s.index + `}$`
		case s.index != "":
			return `\textit{` + l.escape(s.text, false) + `}\textsubscript{` + l.escape(s.index, false) + `}`
		}
		return `\textit{` + l.escape(s.text, false) + `}`
	})
}

func (l *latex) heading(level int, text phrase) {
	if level == 1 {
		fmt.Fprintf(l, "\\begin{center}\\LARGE %s\\end{center}\n\\medskip\n\n", l.set(text))
	} else {
		fmt.Fprintf(l, "\\subsection*{\\boldmath %s}\n\n", l.set(text))
	}
}

func (l *latex) paragraph(text phrase) { fmt.Fprintf(l, "%s\n\n", l.set(text)) }

func (l *latex) formula(parts ...phrase) {
	lines := each(parts, func(p phrase) string { return strings.ReplaceAll(l.set(p), ", ", `,\gnsep `) })
	fmt.Fprintf(l, "\\nopagebreak\\medskip{\\centering\n%s\\par}\\nopagebreak\n", strings.Join(lines, ",\n"))
}

func (l *latex) list(items []item) {
	l.WriteString("\\begin{gnlist}\n")
	for _, it := range items {
		fmt.Fprintf(l, "\\item %s\n", l.set(it.text))
		for _, detail := range it.details {
			fmt.Fprintf(l, "  \\par{\\small\\leftskip=1em\\relax %s\\par}\n", l.set(detail))
		}
	}
	l.WriteString("\\end{gnlist}\n\n")
}

func (l *latex) matrix(m matrix) {
	for _, part := range m.parts(matrixCharacters) {
		from, to := part[0], part[1]
		for top := 0; top < len(m.rows); top += matrixRows {
			lead := l.set(m.name) + " ="
			if from+top > 0 {
				lead = l.set(m.name) + ", continued:"
			}
			fmt.Fprintf(l, "\\begin{center}\\gnfit{\\linewidth}{%s\n\\begin{tabular}{c|%s}\n", lead, strings.Repeat("c", to-from))
			l.row(nil, m.columns[from:to])
			l.WriteString("\\hline\n")
			for i := top; i < min(top+matrixRows, len(m.rows)); i++ {
				l.row(m.rows[i], m.cells[i][from:to])
			}
			l.WriteString("\\end{tabular}}\\end{center}\n")
		}
	}
	l.WriteString("\n")
}

func (l *latex) row(head phrase, cells []phrase) {
	l.WriteString(l.set(head))
	for _, cell := range cells {
		l.WriteString(" & " + l.set(cell))
	}
	l.WriteString(" \\\\\n")
}

func (l *latex) finish() string {
	head := "\\documentclass[a4paper]{article}\n"
	if len(l.encodings) > 0 {
		slices.Sort(l.encodings)
		// The last encoding is the main one, and OT1's fonts are part of every installation.
		head += "\\usepackage[" + strings.Join(l.encodings, ",") + ",OT1]{fontenc}\n"
	}
	if slices.Contains(l.encodings, greek) {
		head += "\\usepackage{textalpha}\n"
	}
	return head + preamble + l.String() + "\\end{document}\n"
}
