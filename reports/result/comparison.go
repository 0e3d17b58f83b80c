package result

// Comparison is what differs between two runs, or between the two passes of one.
type Comparison struct {
	Regressed bool     `json:"regressed"`
	Changes   []Change `json:"changes"`
	Unchanged int      `json:"unchanged"`
	// Figures are the outages, failure rates, times and throughput of both sides, whether they differ or not.
	Figures     []Difference `json:"figures"`
	Environment []Difference `json:"environment"`
}

// ChangeKind is how a spec changed, such as newly-failing.
type ChangeKind string

// Change is what became of one spec. A state is empty where that side lacks the spec.
type Change struct {
	Kind       ChangeKind `json:"kind"`
	Regression bool       `json:"regression"`
	Spec       string     `json:"spec"`
	Old        State      `json:"old,omitempty"`
	New        State      `json:"new,omitempty"`
	Detail     string     `json:"detail,omitempty"`
	// Paths are those that are broken now and were not before.
	Paths []string `json:"paths,omitempty"`
}

// Difference is a figure or a part of the environment, on both sides. A value is empty where that side has none.
type Difference struct {
	Name string `json:"name"`
	Old  string `json:"old"`
	New  string `json:"new"`
}
