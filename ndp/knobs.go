package ndp

import (
	"os"
	"strconv"
	"strings"
)

var knobs = func() map[string]float64 {
	m := map[string]float64{}
	for _, f := range strings.Fields(os.Getenv("K")) {
		k, v, _ := strings.Cut(f, "=")
		m[k], _ = strconv.ParseFloat(v, 64)
	}
	return m
}()

func K(name string, v float64) float64 {
	if x, ok := knobs[name]; ok {
		return x
	}
	return v
}
