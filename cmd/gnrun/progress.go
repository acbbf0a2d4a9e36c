package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// A progress is a line on the terminal that is rewritten while long work goes on.
// Where standard error is no terminal it shows nothing.
type progress struct {
	start, next time.Time
	columns     int // 0 if there is no terminal
	shown       int
}

// echo is what the terminal adds to the line on Ctrl-C.
const echo = "^C"

func newProgress() *progress {
	p := &progress{start: time.Now()}
	p.next = p.start.Add(400 * time.Millisecond) // short work shows none
	if columns, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil {
		p.columns = columns
	}
	return p
}

// show may be called often: it draws ten times a second at most.
func (p *progress) show(format string, args ...any) {
	now := time.Now()
	if p.columns == 0 || now.Before(p.next) {
		return
	}
	p.next = now.Add(100 * time.Millisecond)
	line := []rune(fmt.Sprintf(format, args...) + fmt.Sprintf(", %.0f s (Ctrl-C prints the result so far)", now.Sub(p.start).Seconds()))
	line = line[:min(len(line), max(p.columns-1-len(echo), 0))]
	fmt.Fprintf(os.Stderr, "\r%-*s", p.shown, string(line))
	p.shown = max(p.shown, len(line))
}

func (p *progress) clear() {
	if p.shown > 0 {
		fmt.Fprintf(os.Stderr, "\r%s\r", strings.Repeat(" ", p.shown+len(echo)))
		p.shown = 0
	}
}
