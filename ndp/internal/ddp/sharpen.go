package ddp

import "gnrun/ndp/internal/num"

// sharpen narrows the rounding of the model's corners, and reports whether it could. A path that rests
// in a corner moves in proportion to the rounding, so the last two roundings say where it will be.
// Without that guess it would start on the corner's straight sides, where Newton's method sees no bend.
func (o *Optimiser) sharpen(p *Path) bool {
	last := len(p.Noise) - 1
	if !o.Sharpen || !o.m.IsRounded() || p.Noise[last] <= finestRounding {
		return false
	}
	sharper, rounder := p.Clone(), p.Rounder
	sharper.Rounder = &Path{Noise: p.Noise, States: p.States, Controls: p.Controls}
	sharper.Noise[last] /= 2
	if rounder != nil {
		sharper.Noise[last] = max(p.Noise[last]/roundingFall, finestRounding)
		further := (p.Noise[last] - sharper.Noise[last]) / (rounder.Noise[last] - p.Noise[last])
		for i := len(o.m.States); i < len(p.States); i++ {
			sharper.States[i] += further * (p.States[i] - rounder.States[i])
		}
		for k := range p.Stages() {
			for _, j := range o.controls {
				i, control := k*len(o.m.Controls)+j, &o.m.Controls[j]
				sharper.Controls[i] = num.Clamp(p.Controls[i]+further*(p.Controls[i]-rounder.Controls[i]), control.Low, control.High)
			}
		}
	}
	if !o.Resume(sharper) {
		return false
	}
	sharper.Iterations = p.Iterations
	*p = *sharper
	return true
}
