// Package stats summarises observations in constant memory. It knows nothing of how a net runs.
package stats

// Stats are a run's statistics over the times From to To.
type Stats struct {
	From        float64           `json:"from"`
	To          float64           `json:"to"`
	Places      []PlaceStats      `json:"places"`
	Transitions []TransitionStats `json:"transitions"`
	Resources   []ResourceStats   `json:"resources,omitempty"`
}

// ResourceStats are the statistics of a resource, or of one of its pools.
type ResourceStats struct {
	Name         string  `json:"name"`
	MeanCapacity float64 `json:"mean_capacity"`
	MeanBusy     float64 `json:"mean_busy"`
	PeakBusy     int64   `json:"peak_busy"`
	// Utilisation is MeanBusy / MeanCapacity. It can pass 1 where work is finished after a shift has ended.
	Utilisation float64         `json:"utilisation"`
	Pools       []ResourceStats `json:"pools,omitempty"` // if it has an index
}

// PlaceStats are the statistics of one place.
type PlaceStats struct {
	Name      string  `json:"name"`
	Arrivals  int64   `json:"arrivals"`
	MeanCount float64 `json:"mean_count"` // averaged over time
	PeakCount int64   `json:"peak_count"`
	// Stay is the time spent here by the tokens that left, or nil if none did.
	Stay  *Summary    `json:"stay,omitempty"`
	Chars []CharStats `json:"chars,omitempty"` // for a sink, each characteristic that was a number
}

// CharStats summarise one characteristic of the tokens that reached a sink.
type CharStats struct {
	Name string `json:"name"`
	Summary
}

// A Summary describes a sample. Its percentiles are within 0.8% of the exact ones.
type Summary struct {
	Count int64   `json:"count"`
	Mean  float64 `json:"mean"`
	SD    float64 `json:"sd"`
	Min   float64 `json:"min"`
	P50   float64 `json:"p50"`
	P90   float64 `json:"p90"`
	P95   float64 `json:"p95"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
}

// TransitionStats count the firings that moved a token.
type TransitionStats struct {
	Name    string `json:"name"`
	Firings int64  `json:"firings"`
}
