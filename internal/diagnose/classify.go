package diagnose

import (
	"net/http"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// corePatterns has the checks of the core profile whose pattern does not depend on how they failed.
var corePatterns = map[checkKey]string{
	{result.StageNodes, result.CheckWindowsExists}:      IDNoWindowsNode,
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
	if i := slices.IndexFunc(patterns(), func(known pattern) bool { return slices.Contains(known.Checks, check) }); i >= 0 {
		return patterns()[i].ID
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
	if i := slices.IndexFunc(patterns(), func(known pattern) bool { return slices.Contains(known.Stages, stage) }); i >= 0 {
		return patterns()[i].ID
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
