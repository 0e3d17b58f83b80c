package result

import (
	"fmt"
	"slices"
	"time"
)

// State is how a spec ended.
type State string

// The states.
const (
	Passed  State = "passed"
	Failed  State = "failed"
	Skipped State = "skipped"
	// Blocked means that a prerequisite of every path failed.
	Blocked State = "blocked"
)

// SkipKind says why a spec was skipped. Only SkipLacking makes a run partial.
type SkipKind string

// The kinds of skip.
const (
	SkipLacking      SkipKind = "cluster-lacks"
	SkipWindowsLimit SkipKind = "windows-limit"
	SkipOptIn        SkipKind = "opt-in"
	SkipInterrupted  SkipKind = "interrupted"
)

// Stage is a step on the way from a node to an ingress. Later stages rest on earlier ones.
type Stage string

// The stages, in order.
const (
	StageSetup        Stage = "setup"
	StageNodes        Stage = "nodes"
	StageSandbox      Stage = "sandbox"
	StageImage        Stage = "image"
	StageIIS          Stage = "iis"
	StagePod          Stage = "pod-to-pod"
	StageClusterIP    Stage = "clusterip"
	StageDNS          Stage = "dns"
	StageNodePort     Stage = "nodeport"
	StageLoadBalancer Stage = "loadbalancer"
	StageIngress      Stage = "ingress"
)

// Check says what a spec tests within its stage, so that nothing has to parse names.
type Check string

// The checks of the core profile.
const (
	CheckWindowsExists Check = "windows-exists"
	CheckReady         Check = "ready"
	CheckKubelet       Check = "kubelet"
	CheckDaemonSets    Check = "daemonsets"
	CheckAgents        Check = "agents"
	CheckCreated       Check = "created"
	CheckUniqueAddress Check = "unique-address"
	CheckPulled        Check = "pulled"
	CheckStarted       Check = "started"
	CheckServing       Check = "serving"
	CheckTCP           Check = "tcp"
	CheckUDP           Check = "udp"
	CheckLoss          Check = "loss"
	CheckLarge         Check = "large"
	CheckEveryBackend  Check = "every-backend"
	CheckAPIServer     Check = "apiserver"
	CheckFromNode      Check = "from-node"
	CheckFullName      Check = "full-name"
	CheckShortName     Check = "short-name"
	CheckHeadless      Check = "headless"
	CheckFromOutside   Check = "from-outside"
	CheckForwarded     Check = "forwarded"
	CheckAddress       Check = "address"
	CheckHostRule      Check = "host-rule"
	CheckPathRule      Check = "path-rule"
	CheckUnknownHost   Check = "unknown-host"
)

// Spec is the result of one spec.
type Spec struct {
	Name   string   `json:"name"`
	Labels []string `json:"labels"`
	Stage  Stage    `json:"stage"`
	Check  Check    `json:"check,omitempty"`
	State  State    `json:"state"`
	// Message is why the spec did not pass.
	Message  string   `json:"message"`
	SkipKind SkipKind `json:"skipKind,omitempty"`
	// Lacks names the capability whose absence skipped the spec, as --require spells it.
	Lacks string `json:"lacks,omitempty"`
	// HarnessError marks a failed spec in which no path was seen to be broken: the harness could not run or could not probe.
	HarnessError bool      `json:"harnessError,omitempty"`
	Warnings     []string  `json:"warnings,omitempty"`
	Started      time.Time `json:"started,omitzero"`
	Seconds      float64   `json:"seconds"`
	Paths        []Path    `json:"paths"`
	Metrics      []Metric  `json:"metrics,omitempty"`
	// Samples is the sum over the paths, for a spec that samples them.
	Samples *Samples `json:"samples,omitempty"`
	// Refusals are the objects that the spec needed and that the cluster would not admit.
	Refusals []Refusal `json:"refusals,omitempty"`
	// AfterDisruption marks a result of the second pass, which follows the restarts and --during's command.
	AfterDisruption bool `json:"afterDisruption,omitempty"`
	// KnownFailure is set on a failed spec that --known-failures lists.
	KnownFailure *KnownFailure `json:"knownFailure,omitempty"`
	// Rounds is set if the spec was repeated. The other fields are then those of one round.
	Rounds *Rounds `json:"rounds,omitempty"`
}

// KnownFailure is why a spec is expected to fail.
type KnownFailure struct {
	Reason string `json:"reason"`
	// Expires is the last day on which that counts, as YYYY-MM-DD in UTC.
	Expires string `json:"expires,omitempty"`
}

func (k KnownFailure) String() string {
	if k.Expires != "" {
		return "known failure, until " + k.Expires + ": " + k.Reason
	}
	return "known failure: " + k.Reason
}

// OnlyKnownFailures tells whether some specs failed, and each of them is a known failure.
func OnlyKnownFailures(specs []Spec) bool {
	return slices.ContainsFunc(specs, func(spec Spec) bool { return spec.KnownFailure != nil }) &&
		!slices.ContainsFunc(specs, func(spec Spec) bool { return spec.State == Failed && spec.KnownFailure == nil })
}

// Refusal is an object that an admission rule or a quota does not allow. It says nothing of the network.
type Refusal struct {
	// Kind is the object's, such as Pod or Namespace.
	Kind string `json:"kind"`
	// What describes the object, such as "the probe pods on windows".
	What string `json:"what"`
	// Stage is set if only the specs of that stage need the object.
	Stage Stage `json:"stage,omitempty"`
	// Node is set if the object was a pod that other nodes may take.
	Node string `json:"node,omitempty"`
	// Rule is the refuser's own message.
	Rule string `json:"rule"`
}

func (r *Refusal) Error() string { return "the cluster refuses " + r.What + ": " + r.Rule }

// Metric is a named measurement. FarSlower says when a change of a time or a throughput counts as a slowdown.
type Metric struct {
	// Name is stable, and holds no node name.
	Name string `json:"name"`
	// Node is where it was measured, if on one node.
	Node  string  `json:"node,omitempty"`
	Value float64 `json:"value"`
	Unit  Unit    `json:"unit"`
}

// Amount spells the value with its unit.
func (m Metric) Amount() string {
	switch {
	case m.Unit == Seconds && m.Value == 0:
		return "0s"
	case m.Unit == Seconds && m.Value < 0.01:
		return fmt.Sprintf("%.2fms", m.Value*1000)
	case m.Unit == Seconds && m.Value < 0.9995:
		return fmt.Sprintf("%.0fms", m.Value*1000)
	case m.Unit == Seconds:
		return fmt.Sprintf("%.1fs", m.Value)
	case m.Unit == Percent:
		return fmt.Sprintf("%.3g%%", m.Value)
	case m.Unit == Count:
		return fmt.Sprintf("%.6g", m.Value)
	default:
		return fmt.Sprintf("%.6g %s", m.Value, m.Unit)
	}
}

// Names of metrics.
const (
	// MetricSandboxStart runs from a pod's creation until it has a sandbox and an address.
	MetricSandboxStart = "sandbox-start"
	// MetricOutage is the longest time for which a path was down during a disruption.
	MetricOutage = "outage"
)

// Unit is what a metric is measured in.
type Unit string

// The units.
const (
	Seconds Unit = "seconds"
	Bytes   Unit = "bytes"
	Percent Unit = "percent"
	Count   Unit = "count"
)

// Outside is the From of a path that starts outside the cluster.
const Outside = "outside"

// Path is one source and target. A check of a single node has that node at both ends.
type Path struct {
	From string `json:"from"`
	// To is the backend's node, or a word such as "apiserver" where the target is on no particular node.
	To string `json:"to"`
	// Via is the node whose NodePort forwards the traffic, where that is not To.
	Via string `json:"via,omitempty"`
	// Variant tells apart the paths of one spec that share their ends, such as "upload" and "download".
	Variant string  `json:"variant,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Target is the address, URL or name that was probed.
	Target string `json:"target,omitempty"`
	// Detail is the last error, or why the path was blocked or skipped.
	Detail   string `json:"detail,omitempty"`
	Attempts int    `json:"attempts,omitempty"`
	// HTTPStatus is that of the last answer, for the outcome BadStatus.
	HTTPStatus int `json:"httpStatus,omitempty"`
	// NoSandbox marks a path that failed because one of its pods got no sandbox.
	NoSandbox bool `json:"noSandbox,omitempty"`
	// LostNode is the node that left, or stopped answering, while the path was tried.
	LostNode string `json:"lostNode,omitempty"`
	// FirstSuccessSeconds runs from the moment that the fixture was ready. A late path's leaves out successes before its last failure.
	FirstSuccessSeconds *float64 `json:"firstSuccessSeconds,omitempty"`
	// Late marks a path that passed only after failing for longer than is usual.
	Late        bool     `json:"late,omitempty"`
	LossPercent *float64 `json:"lossPercent,omitempty"`
	// Samples of a load balancer or an ingress are those of its address, and stand on the path to each backend.
	Samples *Samples `json:"samples,omitempty"`
	// Outage is set if the path was watched through a disruption.
	Outage *Outage `json:"outage,omitempty"`
	// Repeat is a shell command that sends the same probe while the fixtures exist, and exits 0 only if it works.
	Repeat string `json:"repeat,omitempty"`
}

// Outcome is how a path ended.
type Outcome string

// The outcomes.
const (
	OK           Outcome = "ok"
	Timeout      Outcome = "timeout"
	Refused      Outcome = "refused"
	Unreachable  Outcome = "unreachable"
	Reset        Outcome = "reset"
	DNSFailure   Outcome = "dns-failure"
	WrongBackend Outcome = "wrong-backend"
	BadStatus    Outcome = "bad-status"
	Truncated    Outcome = "truncated"
	Lossy        Outcome = "lossy"
	// NotReady is for checks of objects: a node, sandbox, image or address did not reach the wanted state.
	NotReady Outcome = "not-ready"
	// CouldNotProbe is trouble of the harness. It is never a pass or a denial.
	CouldNotProbe Outcome = "could-not-probe"
	PathBlocked   Outcome = "blocked"
	PathSkipped   Outcome = "skipped"
)

// Broken tells whether the path was tried and found not to work.
func (o Outcome) Broken() bool {
	return o != OK && o != CouldNotProbe && o != PathBlocked && o != PathSkipped
}
