// Package waits names every wait of a run.
package waits

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Waits are upper bounds: a run goes on the moment that what it waits for has happened.
// Table says what each is for.
type Waits struct {
	API, Reconnect, NodeReady, Kubelet, Sandbox, Pull, Start, Retry, Delivery time.Duration
	Probe, Sample, Transfer, Measure, Pause, PodPath, Service, Late, Outside  time.Duration
	Detect, Address, Exposure, Recovery, Provisional, Diagnosis, Cleanup      time.Duration
	Page                                                                      time.Duration
}

// Row describes one wait.
type Row struct {
	Name      string
	Real, Lab time.Duration
	For       string
	field     func(*Waits) *time.Duration
}

const second, minute = time.Second, time.Minute

// Table lists the waits with their defaults for real nodes and for a lab of four.
var Table = []Row{
	{"api", 10 * second, 10 * second, "one request to the API server", func(w *Waits) *time.Duration { return &w.API }},
	{"reconnect", 2 * minute, 30 * second, "the API server or an agent to come back", func(w *Waits) *time.Duration { return &w.Reconnect }},
	{"node-ready", 30 * second, 3 * second, "nodes to be Ready", func(w *Waits) *time.Duration { return &w.NodeReady }},
	{"kubelet", 45 * second, 8 * second, "a kubelet to answer", func(w *Waits) *time.Duration { return &w.Kubelet }},
	{"sandbox", 10 * minute, 45 * second, "a sandbox, while no error shows", func(w *Waits) *time.Duration { return &w.Sandbox }},
	{"pull", 45 * minute, 45 * second, "an image, while no error shows", func(w *Waits) *time.Duration { return &w.Pull }},
	{"start", 5 * minute, 20 * second, "a container to start and be ready", func(w *Waits) *time.Duration { return &w.Start }},
	{"retry", 3 * minute, 20 * second, "a pod's error to clear, unless it is known to be permanent", func(w *Waits) *time.Duration { return &w.Retry }},
	{"delivery", minute, 15 * second, "any progress in streaming the agent to a pod", func(w *Waits) *time.Duration { return &w.Delivery }},
	{"probe", 5 * second, second, "one probe; Windows takes 2 s to report a refusal", func(w *Waits) *time.Duration { return &w.Probe }},
	{"sample", 5 * second, 5 * second, "one sample, which counts as lost after it", func(w *Waits) *time.Duration { return &w.Sample }},
	{"measure", 30 * second, 5 * second, "one measurement of latency or throughput", func(w *Waits) *time.Duration { return &w.Measure }},
	{"transfer", 15 * second, 2 * second, "one large transfer", func(w *Waits) *time.Duration { return &w.Transfer }},
	{"page", 30 * second, 2 * second, "an application to answer a GET of `check`; a site's first request may take long", func(w *Waits) *time.Duration { return &w.Page }},
	{"pause", second, 200 * time.Millisecond, "the gap after a failed probe", func(w *Waits) *time.Duration { return &w.Pause }},
	{"pod-path", minute, 8 * second, "a path between pods to converge", func(w *Waits) *time.Duration { return &w.PodPath }},
	{"service", 5 * minute, 12 * second, "a Service, name or policy to be programmed", func(w *Waits) *time.Duration { return &w.Service }},
	{"late", 30 * second, 7 * second, "a path to work before it earns a warning", func(w *Waits) *time.Duration { return &w.Late }},
	{"outside", 30 * second, 12 * second, "a NodePort, or a private address with no known route, to answer from outside", func(w *Waits) *time.Duration { return &w.Outside }},
	{"detect", 30 * second, 3 * second, "any sign of a load balancer controller", func(w *Waits) *time.Duration { return &w.Detect }},
	{"address", 10 * minute, 12 * second, "a load balancer or ingress address", func(w *Waits) *time.Duration { return &w.Address }},
	{"exposure", 10 * minute, 12 * second, "a load balancer or ingress to carry traffic", func(w *Waits) *time.Duration { return &w.Exposure }},
	{"recovery", 15 * minute, 40 * second, "what was restarted to be ready again", func(w *Waits) *time.Duration { return &w.Recovery }},
	{"provisional", 20 * second, 30 * second, "a failing path to work before its provisional cause is shown", func(w *Waits) *time.Duration { return &w.Provisional }},
	{"diagnosis", 2 * minute, 20 * second, "the snapshot that diagnosis reads", func(w *Waits) *time.Duration { return &w.Diagnosis }},
	{"cleanup", 10 * minute, minute, "the run's namespace to be gone; 0s leaves that to the cluster", func(w *Waits) *time.Duration { return &w.Cleanup }},
}

// LabPreset is how a kubeconfig asks for the lab's waits.
const LabPreset = "lab"

// New returns the waits for real nodes, with overrides by name.
func New(overrides map[string]time.Duration) (Waits, error) {
	return build(overrides, func(row Row) time.Duration { return row.Real })
}

// ForLab returns the lab's waits, with overrides by name. All nodes share one small machine, so the waits
// grow with every four nodes, and double for specs whose churn keeps it busy.
func ForLab(nodes int, churn bool, overrides map[string]time.Duration) (Waits, error) {
	crowding := time.Duration(max(1, (nodes+2)/4))
	if churn {
		crowding *= 2
	}
	return build(overrides, func(row Row) time.Duration {
		if row.Name == "pause" {
			return row.Lab
		}
		return crowding * row.Lab
	})
}

func build(overrides map[string]time.Duration, preset func(Row) time.Duration) (Waits, error) {
	var waits Waits
	var names []string
	for _, row := range Table {
		names = append(names, row.Name)
		value, overridden := overrides[row.Name]
		switch {
		case overridden && (value < 0 || value == 0 && row.Name != "cleanup"):
			return waits, fmt.Errorf("the wait %q must be longer than zero", row.Name)
		case !overridden:
			value = preset(row)
		}
		*row.field(&waits) = value
	}
	for name := range overrides {
		if !slices.Contains(names, name) {
			return waits, fmt.Errorf("there is no wait named %q: choose among %s", name, strings.Join(names, ", "))
		}
	}
	return waits, nil
}
