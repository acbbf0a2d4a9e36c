package study

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gnrun/gn"
	"gnrun/internal/diag"
	"gnrun/internal/yamlfile"
)

const numeral = `\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)\s*`

var (
	steppedRange = regexp.MustCompile(`^` + numeral + `\.\.` + numeral + `(?::` + numeral + `)?$`)
	nearRange    = regexp.MustCompile(`^[-+\d.,:\s]*(\d\s*(\.\.|:|-)|\.\.\s*\d)[-+\d.,:\s]*$`)
	decimalComma = regexp.MustCompile(`(^|,)0,\d+,0,\d|;`)
)

// ParseAxis reads NAME=VALUES. The values are a range such as 1..8, a range with a step such as
// 0.5..0.9:0.1, or a list of plain data such as 2,4,8 or [[1, 2], [3]].
func ParseAxis(text string) (Axis, error) {
	name, values, err := yamlfile.Setting(text)
	if err != nil {
		return Axis{}, errors.New("want NAME=VALUES, such as servers=1..8")
	}
	axis := Axis{Name: name}
	if ends := steppedRange.FindStringSubmatch(values); ends != nil && !strings.Contains(values, "...") {
		axis.Values, err = spread(ends[1], ends[2], ends[3])
		return axis, err
	}
	if nearRange.MatchString(values) || decimalComma.MatchString(values) {
		return axis, errors.New("want a range such as 1..8 or 0.5..0.9:0.1, or a list such as 0.5,0.7,0.9, with decimal points")
	}
	if !strings.HasPrefix(values, "[") {
		values = "[" + values + "]"
	}
	list, err := yamlfile.Value(name, values)
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return axis, errors.New(strings.TrimPrefix(d.Error(), "--set "+name+"="+values+": "))
	}
	axis.Values, _ = list.List()
	return axis, err
}

func spread(first, last, step string) ([]gn.Value, error) {
	from, _ := strconv.ParseFloat(first, 64) // on overflow they are infinite, and fail below
	to, _ := strconv.ParseFloat(last, 64)
	by, _ := strconv.ParseFloat(step, 64)
	if step == "" {
		by = 1
		if from != math.Trunc(from) || to != math.Trunc(to) {
			return nil, fmt.Errorf("a range of fractions needs a step, as in %s..%s:0.1", first, last)
		}
	}
	if by == 0 || math.IsInf(by, 0) {
		return nil, errors.New("the step must be a number other than 0")
	}
	by = math.Copysign(by, to-from)
	steps := math.Floor((to-from)/by + 1e-9)
	if !(steps < MaxSettings) {
		return nil, fmt.Errorf("the range has more than %d values; take larger steps", MaxSettings)
	}
	values := make([]gn.Value, int(steps)+1)
	// Rounding far below the step makes 0.1..0.5:0.1 give the 0.3 that --set would.
	decimals := max(9-int(math.Floor(math.Log10(math.Abs(by)))), 0)
	for i := range values {
		x, _ := strconv.ParseFloat(strconv.FormatFloat(from+float64(i)*by, 'f', decimals, 64), 64)
		values[i] = gn.Number(x)
	}
	return values, nil
}
