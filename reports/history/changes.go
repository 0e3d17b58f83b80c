package history

import (
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// changeLog says what differs between the clusters of any two runs.
type changeLog struct {
	runs []*Run
	// frequency counts, for each part of the environment, the runs in which it changed.
	frequency map[string]int
	known     map[[2]int][]result.Difference
}

// newChangeLog also sets each run's Changes.
func newChangeLog(runs []*Run) *changeLog {
	log := &changeLog{runs: runs, frequency: map[string]int{}, known: map[[2]int][]result.Difference{}}
	var previous *Run
	for _, run := range runs {
		if len(run.environment.Cluster.Nodes) == 0 {
			continue
		}
		if previous != nil {
			run.Changes = compare.Environment(previous.environment, run.environment)
		}
		for _, change := range run.Changes {
			log.frequency[change.Name]++
		}
		previous = run
	}
	return log
}

// between puts last what changes often, such as the address of each night's API server.
func (l *changeLog) between(before, after int) []result.Difference {
	pair := [2]int{before, after}
	if _, known := l.known[pair]; !known {
		changes := compare.Environment(l.runs[before].environment, l.runs[after].environment)
		slices.SortStableFunc(changes, func(a, b result.Difference) int { return l.frequency[a.Name] - l.frequency[b.Name] })
		l.known[pair] = changes
	}
	return l.known[pair]
}
