//go:build !amd64 || purego

package vec

// Accelerated reports whether the AVX2 and FMA kernels are in use.
var Accelerated = false
