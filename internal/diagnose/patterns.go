package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	// mostPaths is how many broken paths a pattern quotes.
	mostPaths = 3
	// idPodTraffic stands for all the patterns of dead pod traffic until the scope is known.
	idPodTraffic = "pod-traffic-fails"
	idLate       = "paths-converge-late"
	idNoSandbox  = "sandbox-not-created"
	// sandboxErrorPrefix begins a kubelet's event.
	sandboxErrorPrefix = "Failed to create pod sandbox"
)

// A probe is one path of one spec.
type probe struct {
	result.Path
	spec *result.Spec
}

type checkKey struct {
	stage result.Stage
	check result.Check
}

func (p probe) checkKey() checkKey { return checkKey{p.spec.Stage, p.spec.Check} }

// A route is the ends of a spec's paths, whatever their variant.
type route struct {
	spec          *result.Spec
	from, via, to string
}

func (p probe) route() route { return route{p.spec, p.From, p.Via, p.To} }

// A failure is the broken probes of one pattern.
type failure struct {
	pattern *pattern
	stage   result.Stage
	broken  []probe
	// unpathed are failed specs that have no broken path.
	unpathed []*result.Spec
	draft    *draft
	// consequences quotes the later failures that were folded into this one.
	consequences []result.Evidence
}

func (f *failure) checks() (checks []checkKey) {
	for _, p := range f.broken {
		checks = union(checks, []checkKey{p.checkKey()})
	}
	return checks
}

// A matrix is the probes of a run.
type matrix struct {
	*diagnosis
	probes map[checkKey][]probe
	// works holds the ends between which a check passed.
	works map[checkEnds]bool
}

type checkEnds struct {
	checkKey
	from, to string
}

// readRun reduces the run's results to failures, the first broken stage first.
func (d *diagnosis) readRun() []*failure {
	specs := d.specs()
	m := &matrix{diagnosis: d, probes: map[checkKey][]probe{}, works: map[checkEnds]bool{}}
	for i := range specs {
		for _, path := range specs[i].Paths {
			p := probe{path, &specs[i]}
			m.probes[p.checkKey()] = append(m.probes[p.checkKey()], p)
			if p.Outcome == result.OK {
				m.works[checkEnds{p.checkKey(), p.From, p.To}] = true
			}
		}
	}
	failures := m.group(specs)
	for _, f := range failures {
		m.describe(f, func(p probe) bool { return p.Outcome == result.OK })
	}
	slices.SortStableFunc(failures, func(a, b *failure) int {
		return cmp.Or(stageIndex(a.stage)-stageIndex(b.stage), catalogue().patternOrder(a.pattern.ID)-catalogue().patternOrder(b.pattern.ID))
	})
	failures = m.withdrawUncontrolled(foldConsequences(failures))
	if late := m.latePaths(specs); late != nil {
		failures = append(failures, late)
	}
	return failures
}

func (m *matrix) group(specs []result.Spec) []*failure {
	var failures []*failure
	failureOf := func(id string, stage result.Stage) *failure {
		// Only the core's stages are an order in which things break.
		i := slices.IndexFunc(failures, func(f *failure) bool { return f.pattern.ID == id && stageIndex(f.stage) == stageIndex(stage) })
		if i < 0 {
			i, failures = len(failures), append(failures, &failure{pattern: catalogue().pattern(id), stage: stage})
		}
		return failures[i]
	}
	for i := range specs {
		spec := &specs[i]
		if spec.State != result.Failed {
			continue
		}
		anyBroken := false
		for _, path := range spec.Paths {
			if p := (probe{path, spec}); p.Outcome.Broken() {
				f := failureOf(m.classify(p), spec.Stage)
				f.broken, anyBroken = append(f.broken, p), true
			}
		}
		switch {
		case anyBroken:
		case spec.HarnessError:
			m.reportUnprobed(spec)
		default:
			f := failureOf(m.classify(probe{spec: spec}), spec.Stage)
			f.unpathed = append(f.unpathed, spec)
		}
	}
	return failures
}

// corePatterns has the checks of the core profile whose pattern does not depend on how they failed.
var corePatterns = map[checkKey]string{
	{result.StageNodes, result.CheckWindowsExists}:      "no-windows-node",
	{result.StageNodes, result.CheckReady}:              "node-not-ready",
	{result.StageNodes, result.CheckDaemonSets}:         "daemonset-stuck",
	{result.StageNodes, result.CheckAgents}:             "network-pod-down",
	{result.StageSandbox, result.CheckCreated}:          idNoSandbox,
	{result.StageSandbox, result.CheckUniqueAddress}:    "duplicate-pod-address",
	{result.StageImage, result.CheckPulled}:             "image-not-pulled",
	{result.StageIIS, result.CheckPulled}:               "image-not-pulled",
	{result.StageIIS, result.CheckStarted}:              "iis-not-started",
	{result.StageIIS, result.CheckServing}:              "iis-not-serving",
	{result.StagePod, result.CheckLarge}:                "large-packets-dropped",
	{result.StageClusterIP, result.CheckTCP}:            "service-traffic-fails",
	{result.StageClusterIP, result.CheckEveryBackend}:   "service-backend-missed",
	{result.StageClusterIP, result.CheckAPIServer}:      "apiserver-unreachable-from-pods",
	{result.StageClusterIP, result.CheckFromNode}:       "service-fails-from-node",
	{result.StageDNS, result.CheckFullName}:             "dns-unreachable",
	{result.StageDNS, result.CheckShortName}:            "dns-short-name-fails",
	{result.StageDNS, result.CheckHeadless}:             "dns-headless-fails",
	{result.StageNodePort, result.CheckTCP}:             "nodeport-unreachable",
	{result.StageNodePort, result.CheckFromOutside}:     "nodeport-unreachable",
	{result.StageNodePort, result.CheckForwarded}:       "nodeport-not-forwarded",
	{result.StageLoadBalancer, result.CheckAddress}:     "loadbalancer-no-address",
	{result.StageLoadBalancer, result.CheckFromOutside}: "loadbalancer-unreachable",
	{result.StageLoadBalancer, result.CheckTCP}:         "loadbalancer-unreachable-from-pods",
}

// classify names the pattern of a broken probe, from its check and from which of its siblings pass.
func (m *matrix) classify(p probe) string {
	stage, check := p.spec.Stage, p.spec.Check
	siblingWorks := func(check result.Check) bool { return m.works[checkEnds{checkKey{stage, check}, p.From, p.To}] }
	switch {
	case p.NoSandbox && stage != result.StageDisruption:
		// Whatever a spec is about, its own pods need a sandbox first.
		return idNoSandbox
	case check == result.CheckSharedBackend && p.Outcome == result.WrongBackend:
		// The deleted Service still answers, and the one that was kept has not been tried.
		return "service-misses-change"
	case p.intermittent():
		return p.intermittentPattern()
	}
	if i := slices.IndexFunc(catalogue().patterns, func(known pattern) bool { return slices.Contains(known.Checks, check) }); i >= 0 {
		return catalogue().patterns[i].ID
	}
	udp := check == result.CheckUDP || check == result.CheckLoss
	switch {
	case check == result.CheckKubelet && p.Outcome == result.Timeout:
		return "kubelet-port-blocked"
	case check == result.CheckKubelet:
		return "kubelet-unreachable"
	case stage == result.StageIngress:
		return m.classifyIngress(p)
	case p.Outcome == result.WrongBackend && stage == result.StageLoadBalancer && p.siblingAnswered():
		return "loadbalancer-backend-missed"
	case p.Outcome == result.WrongBackend && stageIndex(stage) < len(stageOrder) && check != result.CheckEveryBackend && check != result.CheckHeadless:
		return "wrong-backend"
	case corePatterns[p.checkKey()] != "":
		return corePatterns[p.checkKey()]
	case stage == result.StagePod && udp && siblingWorks(result.CheckTCP):
		return "udp-dropped"
	case stage == result.StagePod && check == result.CheckTCP && siblingWorks(result.CheckUDP):
		return "tcp-dropped"
	case stage == result.StagePod && (udp || check == result.CheckTCP):
		return idPodTraffic
	case stage == result.StageClusterIP && udp && siblingWorks(result.CheckTCP):
		return "service-udp-dropped"
	case stage == result.StageClusterIP && udp:
		return "service-traffic-fails"
	}
	if i := slices.IndexFunc(catalogue().patterns, func(known pattern) bool { return slices.Contains(known.Stages, stage) }); i >= 0 {
		return catalogue().patterns[i].ID
	}
	return "check-fails"
}

// siblingAnswered tells whether the same source reached another backend of the spec's Service.
func (p probe) siblingAnswered() bool {
	return slices.ContainsFunc(p.spec.Paths, func(other result.Path) bool { return other.From == p.From && other.Outcome == result.OK })
}

func (m *matrix) classifyIngress(p probe) string {
	answered := func(p probe) bool {
		return p.Outcome == result.OK || p.Outcome == result.BadStatus || p.Outcome == result.WrongBackend
	}
	switch {
	case p.HTTPStatus >= http.StatusBadGateway && p.HTTPStatus <= http.StatusGatewayTimeout && p.spec.Check != result.CheckUnknownHost:
		return "ingress-cannot-reach-backends"
	case answered(p):
		return "ingress-misroutes"
	}
	for _, check := range []result.Check{result.CheckHostRule, result.CheckPathRule, result.CheckUnknownHost} {
		if slices.ContainsFunc(m.probes[checkKey{result.StageIngress, check}], answered) {
			return "ingress-cannot-reach-backends"
		}
	}
	return "ingress-unreachable"
}

// describe finds the failure's scope among the probes of the same checks, and writes its draft.
func (m *matrix) describe(f *failure, passed func(probe) bool) {
	// The steps that a route passed on the way to its failure do not show that it works.
	stopped := map[route]bool{}
	for _, p := range f.broken {
		stopped[p.route()] = slices.Contains(p.spec.Labels, "extended")
	}
	seen := observations{view: m.view, broken: f.broken}
	for _, check := range f.checks() {
		for _, p := range m.probes[check] {
			if stopped[p.route()] {
				continue
			}
			if passed(p) {
				seen.passed = append(seen.passed, p)
			} else if !p.Outcome.Broken() && p.Outcome != result.OK {
				seen.untried = append(seen.untried, p)
			}
		}
	}
	where := seen.reduce()
	if f.pattern.ID == idPodTraffic {
		f.pattern = catalogue().pattern(podPatterns[where.shape])
	}

	statement := strings.Replace(f.pattern.Statement, "%s", where.words, 1)
	if f.pattern.ID == "check-fails" {
		statement = strings.Replace(statement, "A check", "Stage "+string(f.stage), 1)
	}
	statement = strings.NewReplacer(", .", ".", " .", ".", " ,", ",").Replace(statement)
	own := catalogue().cause(f.pattern.ID)
	f.draft = &draft{basis: fromPattern, stages: []result.Stage{f.stage}, Finding: result.Finding{
		ID: f.pattern.ID, Severity: cmp.Or(f.pattern.Severity, result.SeverityError), Confidence: cmp.Or(f.pattern.Confidence, result.Confirmed),
		Nodes: sortedSet(where.atFault), Cause: strings.TrimSpace(statement + f.rate() + " " + where.tally),
		Fix: cmp.Or(f.pattern.Fix, own.Fix), Link: cmp.Or(f.pattern.Link, own.Link), Candidates: m.candidates(f),
	}}
	if len(f.draft.Candidates) > 0 {
		// What fails is certain, and why is not.
		f.draft.Confidence = result.Possible
		f.draft.Fix = cmp.Or(f.draft.Fix, "Check each possible cause in turn, starting with the first, and apply the fix of the one that you find.")
		if len(m.Windows) == 0 && slices.ContainsFunc(f.draft.Nodes, m.isWindows) {
			f.draft.Fix += ` "hybrid-e2e doctor --windows-state" checks those that show in HNS.`
		}
	}
	for _, spec := range f.unpathed {
		f.draft.quote(spec.Name, "%s", spec.Message)
	}
	for _, p := range f.broken[:min(mostPaths, len(f.broken))] {
		f.draft.quote(p.spec.Name, "%s", p)
	}
	if f.stage == result.StageImage || f.stage == result.StageIIS {
		m.quoteFixtureLogs(f.draft)
	}
}

var podPatterns = map[shape]string{
	shapeNodes: "node-traffic-fails", shapePair: "node-pair-traffic-fails", shapeAcrossSystems: "cross-os-traffic-fails",
	shapeWindows: "windows-pod-traffic-fails", shapeAcrossNodes: "cross-node-traffic-fails", shapeOther: idPodTraffic,
}

func (p probe) String() string {
	text := p.From
	if p.To != p.From {
		text += " to " + p.To
	}
	if p.Via != "" {
		text += " through " + p.Via
	}
	if p.Variant != "" {
		text += " (" + p.Variant + ")"
	}
	text += ": " + string(p.Outcome)
	if p.LossPercent != nil {
		text += fmt.Sprintf(", %.0f%% lost", *p.LossPercent)
	}
	if p.Late && p.FirstSuccessSeconds != nil {
		text += fmt.Sprintf(" after %.0f s", *p.FirstSuccessSeconds)
	}
	return strings.TrimSuffix(text+": "+p.Detail, ": ")
}

// candidates leaves out the causes that need a platform or a CNI that the cluster lacks, or Windows where none is involved.
func (m *matrix) candidates(f *failure) []result.Candidate {
	onlyLinux := len(f.broken) > 0 && !slices.ContainsFunc(f.broken, func(p probe) bool {
		return m.isWindows(p.From) || m.isWindows(p.To) || m.isWindows(p.Via) || m.osOf(p.From) == "" && m.osOf(p.To) == ""
	})
	var candidates []result.Candidate
	for _, id := range f.pattern.Candidates {
		c := catalogue().cause(id)
		if m.mayHappen(id) && (!onlyLinux || !slices.Contains(c.Only, traitWindows)) {
			candidates = append(candidates, result.Candidate{ID: id, Cause: c.Cause, TellApart: c.TellApart, Fix: c.Fix, Link: c.Link})
		}
	}
	return candidates
}

// foldConsequences makes a failure evidence of an earlier one from which it follows.
func foldConsequences(failures []*failure) []*failure {
	var roots []*failure
	folded := map[*failure]map[string]bool{}
	for _, f := range failures {
		i := slices.IndexFunc(roots, func(root *failure) bool { return root.accountsFor(f) })
		if i < 0 {
			roots, folded[f] = append(roots, f), map[string]bool{}
			continue
		}
		for _, p := range f.broken {
			folded[roots[i]][string(f.stage)+" "+string(p.spec.Check)] = true
		}
	}
	for _, root := range roots {
		if checks := slices.Sorted(maps.Keys(folded[root])); len(checks) > 0 {
			root.consequences = []result.Evidence{{Source: "also failing, as follows from it", Text: strings.Join(checks, ", ")}}
		}
	}
	return roots
}

func (f *failure) accountsFor(later *failure) bool {
	if len(later.broken) == 0 || !slices.Contains(f.pattern.AlsoBreaks, later.stage) {
		return false
	}
	// A query goes to wherever the cluster's DNS runs, which its path does not say.
	if len(f.draft.Nodes) == 0 || later.stage == result.StageDNS && f.stage == result.StagePod {
		return true
	}
	// Nor does the path to a load balancer or an ingress say which node took its connections.
	if later.broken[0].intermittent() && later.broken[0].throughAnyNode() {
		return true
	}
	atFault := func(node string) bool {
		_, found := slices.BinarySearch(f.draft.Nodes, node)
		return found
	}
	return !slices.ContainsFunc(later.broken, func(p probe) bool { return !atFault(p.From) && !atFault(p.To) && !atFault(p.Via) })
}

// latePaths describes the earliest stage in which paths passed late, or returns nil.
func (m *matrix) latePaths(specs []result.Spec) *failure {
	var late *failure
	for i := range specs {
		for _, path := range specs[i].Paths {
			if !path.Late || path.Outcome != result.OK {
				continue
			}
			if stage := specs[i].Stage; late == nil || stageIndex(stage) < stageIndex(late.stage) {
				late = &failure{pattern: catalogue().pattern(idLate), stage: stage}
			}
			if late.stage == specs[i].Stage {
				late.broken = append(late.broken, probe{path, &specs[i]})
			}
		}
	}
	if late != nil {
		m.describe(late, func(p probe) bool { return p.Outcome == result.OK && !p.Late })
	}
	return late
}
