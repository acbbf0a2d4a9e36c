package xgn

import (
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/internal/expr"
	"gnrun/internal/infile"
)

// A function is one definition in either language.
type function struct {
	source string
	// translate gives its body to t, and reports whether all of it was plain.
	translate func(t *translation) bool
}

// A use says how a function serves as a predicate.
type use struct {
	function string
	hasToken bool // a generator's predicate has none, nor has a type
}

// maxPlain is the length of the longest function that is tried as an expression.
const maxPlain = 10_000

var defun = regexp.MustCompile(`\(\s*defun\s`)

func (c *converter) readFunctions(root *element, dir fs.FS) {
	c.functions = map[string]*function{}
	define := func(code string) {
		split := splitJavaScript
		if defun.MatchString(code) {
			split = splitLisp
		}
		maps.Copy(c.functions, split(code))
	}
	tried := map[string]bool{}
	for _, file := range imports(root) {
		local := infile.Slashed(file)
		if tried[local] {
			continue
		}
		tried[local] = true
		if code, err := readText(dir, local); err == nil {
			define(code)
		} else {
			c.missing = append(c.missing, file)
			c.note("The functions in %s could not be read from the net's folder.", file)
		}
	}
	for _, e := range root.all("functions") {
		define(string(e.text))
	}
}

// Imports lists the files of functions that an XGN file names, as it spells them.
func Imports(data []byte) []string {
	root, err := parseNet("", data)
	if err != nil {
		return nil
	}
	return imports(root)
}

func imports(root *element) (files []string) {
	for _, e := range append(root.all("functions", "import"), root) {
		if file := e.attr("fundefs"); file != "" {
			files = append(files, file)
		}
	}
	return files
}

func readText(dir fs.FS, name string) (string, error) {
	if dir == nil || !fs.ValidPath(name) {
		return "", fs.ErrNotExist
	}
	data, err := infile.ReadFS(dir, name, name)
	if err != nil {
		return "", err
	}
	return infile.Text(name, data)
}

// source returns the code of a function, or says that there is none.
func (c *converter) source(name string) string {
	switch f := c.functions[name]; {
	case f != nil:
		return f.source
	case c.missing != nil:
		return fmt.Sprintf("%s (its code may be in %s)", name, c.missing[0])
	}
	return name + " (not defined in the file)"
}

// unindent tidies the code of a function that was indented with the XML round it.
func unindent(code string) string {
	var lines []string
	margin := len(code)
	for line := range strings.Lines(strings.ReplaceAll(code, "\t", "  ")) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" {
			continue
		}
		if lines != nil {
			margin = min(margin, len(line)-len(strings.TrimLeft(line, " ")))
		}
		lines = append(lines, line)
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][margin:]
	}
	return strings.Join(lines, "\n")
}

// plain translates a function, or returns nil. Kinds has the characteristics that it may read.
func (c *converter) plain(name string, kinds map[string]kind) *translation {
	t := &translation{kinds: kinds, defined: c.functions}
	if f := c.functions[name]; f == nil || len(f.source) > maxPlain || !f.translate(t) {
		return nil
	}
	return t
}

// predicate returns the cell for a function, which is absent for true.
func (c *converter) predicate(function gn.Ref, hasToken bool) gn.Expr {
	switch strings.ToLower(function.Name) {
	case "true":
		return gn.Expr{}
	case "false":
		return gn.Expr{Text: "false", Pos: function.Pos}
	}
	name := characteristicName(function.Name)
	for _, taken := c.kinds[name]; taken; _, taken = c.kinds[name] {
		name += "_"
	}
	if i, ok := c.predicates[name]; ok {
		c.uses[i].hasToken = c.uses[i].hasToken && hasToken
	} else {
		c.predicates[name] = len(c.uses)
		c.uses = append(c.uses, use{function.Name, hasToken})
		c.net.Predicates = append(c.net.Predicates, gn.Predicate{Name: name, Pos: function.Pos})
	}
	return gn.Expr{Text: expr.Quote(name), Pos: function.Pos}
}

func (c *converter) translatePredicates() {
	for i, u := range c.uses {
		p, kinds := &c.net.Predicates[i], c.kinds
		if !u.hasToken {
			kinds = nil
		}
		if t := c.plain(u.function, kinds); t != nil && t.sets == nil && t.result.condition().ok() {
			p.When = gn.Expr{Text: t.result.condition().code, Pos: p.Pos}
		} else {
			p.Means, p.Source = u.function+" holds", c.source(u.function)
		}
	}
}

// maxRounds bounds the passes over the functions. A pass is repeated because one function may read
// a characteristic whose kind is known only from another.
const maxRounds = 20

// translatePlaces gives each of net.Places the characteristic function that its element names.
func (c *converter) translatePlaces(elements []*element) {
	done := make([]bool, len(elements))
	for round, progress := 0, true; progress && round < maxRounds; round++ {
		progress = false
		for i, e := range elements {
			if !done[i] && c.translatePlace(&c.net.Places[i], e.attr("char")) {
				done[i], progress = true, true
			}
		}
	}
	for i, e := range elements {
		if p := &c.net.Places[i]; !done[i] {
			p.Source = strings.TrimSpace(c.source(e.attr("char")) + "\n" + p.Source)
		}
	}
}

func (c *converter) translatePlace(p *gn.Place, function string) bool {
	if isIdentity(function) {
		return true
	}
	t := c.plain(function, c.kinds)
	if t == nil || p.Source != "" || t.resultIsDefault && !t.set("Default", t.result) ||
		!t.resultIsDefault && t.sets == nil && t.result.ok() || // it does nothing but return a value, whose use is not known
		slices.ContainsFunc(t.sets, func(s assignment) bool { _, taken := c.predicates[s.name]; return taken }) {
		return false
	}
	for _, s := range t.sets {
		c.learn(s.name, s.value.kind)
		p.Set = append(p.Set, gn.Assign{Name: s.name, Expr: gn.Expr{Text: s.value.code, Pos: p.Pos}, Pos: p.Pos})
	}
	return true
}

// learn notes that a characteristic can hold a value of kind k.
func (c *converter) learn(name string, k kind) {
	if known, ok := c.kinds[name]; ok && known != k {
		k = other
	}
	c.kinds[name] = k
}
