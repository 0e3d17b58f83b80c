package result

// Samples counts the new connections, DNS queries or datagrams that were sent after convergence. None is retried.
type Samples struct {
	Taken  int `json:"taken"`
	Failed int `json:"failed"`
	// RuledOutPercent is set on a spec that passed. With 95% confidence, the failure rate from or to any one node is lower.
	RuledOutPercent float64 `json:"ruledOutPercent,omitempty"`
}

// FailurePercent is the share of the samples that failed.
func (s Samples) FailurePercent() float64 { return 100 * float64(s.Failed) / float64(max(s.Taken, 1)) }

// Add takes in more samples, and keeps the weaker of the two claims.
func (s *Samples) Add(more Samples) {
	s.Taken, s.Failed, s.RuledOutPercent = s.Taken+more.Taken, s.Failed+more.Failed, max(s.RuledOutPercent, more.RuledOutPercent)
}
