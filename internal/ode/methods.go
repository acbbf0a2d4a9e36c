package ode

import (
	"gnrun/internal/lanes"
)

// Tsitouras's Runge–Kutta pair of orders 5 and 4 (2011). Its last stage is the step's end.
var (
	tsitourasStages = [][]float64{
		{0.161},
		{-0.008480655492356989, 0.335480655492357},
		{2.8971530571054935, -6.359448489975075, 4.3622954328695815},
		{5.325864828439257, -11.748883564062828, 7.4955393428898365, -0.09249506636175525},
		{5.86145544294642, -12.92096931784711, 8.159367898576159, -0.071584973281401, -0.028269050394068383},
		{0.09646076681806523, 0.01, 0.4798896504144996, 1.379008574103742, -3.290069515436081, 2.324710524099774},
	}
	tsitourasError = []float64{-0.00178001105222577714, -0.0008164344596567469, 0.007880878010261995,
		-0.1447110071732629, 0.5823571654525552, -0.45808210592918697, 1.0 / 66}
)

func tsitouras(t *trial) outcome {
	k := [][]node{t.rates}
	o := outcome{order: 5}
	for _, weights := range tsitourasStages {
		o.nearX, o.nearRates = o.x, o.rates
		o.x = t.along(t.x, t.size, t.combine(weights, k))
		o.rates = t.ratesAt(o.x)
		k = append(k, o.rates)
	}
	o.errors = t.along(make([]node, len(t.x)), t.size, t.combine(tsitourasError, k))
	// The cubic with the right values and rates at both ends.
	minus := t.Const(-1)
	change := t.along(o.x, minus, t.x)
	o.bulge = t.along(t.along(make([]node, len(t.x)), minus, change), t.size, t.rates)
	o.skew = t.along(t.along(change, minus, o.bulge), t.Scale(-1, t.size), o.rates)
	return o
}

// Hairer and Wanner's RODAS, a stiffly accurate Rosenbrock method of orders 4 and 3. Its last two
// points, and the step's end, are each the point before plus the latest stage.
const rodasGamma = 0.25

var (
	rodasPoints = [][]float64{
		{},
		{1.544},
		{0.9466785280815826, 0.2557011698983284},
		{3.314825187068521, 2.896124015972201, 0.9986419139977817},
		{1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950},
	}
	rodasCouplings = [][]float64{
		{},
		{-5.6688},
		{-2.430093356833875, -0.2063599157091915},
		{-0.1073529058151375, -9.594562251023355, -20.47028614809616},
		{7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160},
		{8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054},
	}
	rodasBulge = []float64{10.12623508344586, -7.487995877610167, -34.80091861555747, -7.992771707568823, 1.025137723295662}
	rodasSkew  = []float64{-0.6762803392801253, 6.087714651680015, 16.43084320892478, 24.76722511418386, -6.594389125716872}
)

func rodas(t *trial) outcome {
	t.rates = t.ratesAt(t.x) // this method does not carry them from step to step
	inverse := t.Div(lanes.One, t.size)
	lu := t.factorise(t.Scale(1/rodasGamma, inverse))
	var k [][]node
	var x []node
	for stage, couplings := range rodasCouplings {
		if stage < len(rodasPoints) {
			x = t.along(t.x, lanes.One, t.combine(rodasPoints[stage], k))
		} else {
			x = t.along(x, lanes.One, k[stage-1])
		}
		k = append(k, t.solve(lu, t.along(t.ratesAt(x), inverse, t.combine(couplings, k))))
	}
	last := k[len(k)-1]
	return outcome{x: t.along(x, lanes.One, last), errors: last, order: 4, bulge: t.combine(rodasBulge, k), skew: t.combine(rodasSkew, k)}
}

// factorise returns the LU factors of shift·I − J, with the pivots inverted.
//
// An entry of the Jacobian J that is always zero drops out of all the algebra.
// There is no pivoting: a small pivot spoils the step, which is then tried shorter, with a larger shift.
func (t *trial) factorise(shift node) [][]node {
	n, rates := len(t.x), t.rates
	m := make([][]node, n)
	for i := range m {
		m[i] = make([]node, n)
	}
	for j := range n {
		for i, slope := range partials(t.Graph, rates, t.x[j], t.floors[j]) {
			m[i][j] = t.Scale(-1, slope)
		}
		m[j][j] = t.Add(m[j][j], shift)
	}
	for p := range n {
		m[p][p] = t.Div(lanes.One, m[p][p])
		for i := p + 1; i < n; i++ {
			m[i][p] = t.Mul(m[i][p], m[p][p])
			for j := p + 1; j < n; j++ {
				m[i][j] = t.Sub(m[i][j], t.Mul(m[i][p], m[p][j]))
			}
		}
	}
	return m
}

// solve overwrites b with the solution of the factorised system.
func (t *trial) solve(lu [][]node, b []node) []node {
	for i := range b {
		for j := range i {
			b[i] = t.Sub(b[i], t.Mul(lu[i][j], b[j]))
		}
	}
	for i := len(b) - 1; i >= 0; i-- {
		for j := i + 1; j < len(b); j++ {
			b[i] = t.Sub(b[i], t.Mul(lu[i][j], b[j]))
		}
		b[i] = t.Mul(b[i], lu[i][i])
	}
	return b
}
