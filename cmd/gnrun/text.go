package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gnrun/gn"
)

// pageWidth is where long text is folded.
const pageWidth = 100

func printJSON(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) }

// printTable indents rows and lines up their columns. Align has an l or r for each column, and its
// last letter stands for any further ones.
func printTable(w io.Writer, align string, rows [][]string) {
	widths := columnWidths(rows)
	var b strings.Builder
	for _, row := range rows {
		b.WriteString(tableRow(align, widths, row))
	}
	io.WriteString(w, b.String())
}

func columnWidths(rows [][]string) []int {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(cell))
		}
	}
	return widths
}

func tableWidth(rows [][]string) (total int) {
	for _, w := range columnWidths(rows) {
		total += 2 + w
	}
	return total
}

func tableRow(align string, widths []int, row []string) string {
	var b strings.Builder
	for i, cell := range row {
		gap := strings.Repeat(" ", max(widths[i]-width(cell), 0))
		if align[min(i, len(align)-1)] == 'r' {
			b.WriteString("  " + gap + cell)
		} else {
			b.WriteString("  " + cell + gap)
		}
	}
	return printable(strings.TrimRight(b.String(), " ")) + "\n"
}

func width(s string) int { return utf8.RuneCountInString(s) }

// printable replaces control characters, so that a file's text cannot send escape codes to the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

// fold joins parts with commas, into lines of about room characters.
func fold(parts []string, room int) []string {
	var lines []string
	for _, part := range parts {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = append(lines, part)
		case width(lines[last])+2+width(part) <= room:
			lines[last] += ", " + part
		default:
			lines[last] += ","
			lines = append(lines, part)
		}
	}
	return lines
}

// headedRows makes a table row of each line. The first row starts with heads, and the others with empty cells.
func headedRows(lines []string, heads ...string) [][]string {
	rows := [][]string{heads}
	for i, line := range lines {
		if i > 0 {
			rows = append(rows, make([]string, len(heads)))
		}
		rows[i] = append(rows[i][:len(heads):len(heads)], line)
	}
	return rows
}

// grouped writes a count with commas between its thousands.
func grouped[N int | int64](n N) string {
	s := strconv.FormatInt(int64(n), 10)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// counted writes "1 move" or "2 moves".
func counted[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

// rounded writes a number for people, or a dash if it is unknown.
func rounded(x float64) string {
	if math.IsNaN(x) {
		return "–"
	}
	return gn.Number(x).Short()
}

func printNotes(w io.Writer, notes []string) {
	if len(notes) > 0 {
		fmt.Fprintln(w)
	}
	for _, note := range notes {
		fmt.Fprintf(w, "Note: %s.\n", printable(strings.TrimSuffix(note, ".")))
	}
}
