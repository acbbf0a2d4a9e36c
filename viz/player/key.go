package player

import (
	"strconv"

	"gnrun/gn"
)

// A key identifies a kind (see trace) in its table. Lengths come before contents, so no two kinds spell the same key.
type key []byte

func (k key) number(x float64) key { return append(strconv.AppendFloat(k, x, 'g', -1, 64), ' ') }
func (k key) truth(b bool) key     { return strconv.AppendBool(k, b) }
func (k key) length(n int) key     { return append(strconv.AppendInt(k, int64(n), 10), ' ') }
func (k key) text(s string) key    { return append(k.length(len(s)), s...) }

func (k key) texts(texts []string) key {
	k = k.length(len(texts))
	for _, s := range texts {
		k = k.text(s)
	}
	return k
}

func (k key) names(fields []gn.Field) key {
	k = k.length(len(fields))
	for _, f := range fields {
		k = k.text(f.Name)
	}
	return k
}
