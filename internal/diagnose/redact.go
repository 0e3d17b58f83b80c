package diagnose

import (
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Redacted returns the snapshot without its secrets, and leaves s unchanged. The lists that grow with
// the cluster are taken a page at a time, to bound memory, and are shared with s if they hold none.
func (s *Snapshot) Redacted() (*Snapshot, error) {
	rest := *s
	rest.Pods, rest.EndpointSlices = nil, nil
	if s.Run != nil {
		rest.Run = new(*s.Run)
		rest.Run.Specs = withoutPaths(s.Run.Specs)
	}
	// Pods come first, so that a secret in one is also taken out of logs and events.
	pods, err := redact.List(s.Pods)
	if err != nil {
		return nil, err
	}
	clean, err := redact.Object(&rest)
	if err != nil {
		return nil, err
	}
	clean.Pods = pods
	clean.EndpointSlices, err = redact.List(s.EndpointSlices)
	for i := 0; s.Run != nil && i < len(s.Run.Specs) && err == nil; i++ {
		clean.Run.Specs[i].Paths, err = redact.List(s.Run.Specs[i].Paths)
	}
	return clean, err
}

func withoutPaths(specs []result.Spec) []result.Spec {
	specs = slices.Clone(specs)
	for i := range specs {
		specs[i].Paths = nil
	}
	return specs
}
