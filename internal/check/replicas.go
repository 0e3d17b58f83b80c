package check

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func (r replica) status() int {
	for _, a := range r.answers.probed() {
		return a.Status
	}
	return 0
}

func (c *checker) judgeReplicas(ctx context.Context, route *probedRoute) {
	var good, bad []replica
	for _, r := range route.replicas {
		if len(r.answers.failed()) > 0 {
			bad = append(bad, r)
		} else if len(r.answers.probed()) > 0 {
			good = append(good, r)
		}
	}
	// A page that one replica lacks is a fault only beside one that has it.
	if served := slices.ContainsFunc(good, func(r replica) bool { return r.status() == http.StatusOK }); served && len(bad) == 0 {
		lacksPage := func(r replica) bool { return r.status() == http.StatusNotFound || r.status() == http.StatusForbidden }
		bad = slices.DeleteFunc(slices.Clone(good), func(r replica) bool { return !lacksPage(r) })
		good = slices.DeleteFunc(good, lacksPage)
	}
	if len(bad) == 0 {
		return
	}
	first := bad[0]
	failed := append(first.answers.failed(), first.answers.probed()...)
	evidence := failed[:max(1, len(first.answers.failed()))].evidence()
	evidence[0].Source = first.String() + ", " + evidence[0].Source
	if failed[0].Status == 0 && first.Node() != "" {
		if evidence = c.judgeNode(ctx, first, evidence); c.path.Broken() {
			return
		}
	}
	hop, finding := c.causeOf(ctx, route, first, *failed[0], evidence)
	if len(good) > 0 && hop == result.HopPort {
		finding = c.amongGood(finding, bad, good)
	}
	for _, r := range bad {
		if r.Node() != "" && !slices.Contains(finding.Nodes, r.Node()) {
			finding.Nodes = append(finding.Nodes, r.Node())
		}
	}
	c.path.Break(hop, finding)
}

// causeOf is for a replica whose node is known to be reached.
func (c *checker) causeOf(ctx context.Context, route *probedRoute, r replica, a answer, evidence []result.Evidence) (result.HopName, result.Finding) {
	withFix := func(id string, confidence result.Confidence, advice, verb string, args ...string) result.Finding {
		finding := c.path.Finding(id, r.Node(), confidence, evidence...)
		if r.Pod != nil {
			finding.Fix = "# " + advice + "\n" + c.path.KubectlOn(verb, "pod", &r.Pod.ObjectMeta, args...)
		}
		return finding
	}
	switch {
	case a.fromHTTPSys():
		return result.HopPort, c.path.Finding("iis-binding-other-host", r.Node(), result.Likely, evidence...)
	case a.Status != 0 && strings.HasPrefix(a.Server, "Microsoft-"):
		return result.HopPort, withFix("iis-site-error", result.Confirmed, "IIS shows the detailed error only to localhost:",
			"exec", "--", "curl.exe", "-s", fmt.Sprintf("http://localhost:%d%s", r.Port, a.request.Path))
	case a.Status != 0:
		return result.HopPort, withFix("app-server-error", result.Confirmed, "Read the program's log:", "logs", "--all-containers", "--tail", "100")
	case a.connected():
		return result.HopPort, withFix("app-does-not-answer", result.Likely, "Read the program's log:", "logs", "--all-containers", "--tail", "100")
	}
	if finding, wrongPort := c.otherPortAnswers(ctx, route, r, a, evidence); wrongPort {
		return result.HopService, finding
	}
	if a.Outcome != agent.Refused || len(r.answers.failed()) < len(r.answers.probed()) {
		return result.HopPort, c.path.Symptom("tcp-dropped", "The replica's port does not answer, while its node is reached.", r.Node(), evidence,
			"port-filtered", "network-policy-denies", "hns-restart-lost-endpoints")
	}
	if r.Pod != nil {
		if sign := c.LoopbackSign(ctx, r.Pod, r.Port); sign != "" {
			return result.HopPort, c.path.Finding("app-bound-to-loopback", r.Node(), result.Likely, append(evidence, result.Evidence{Source: r.String(), Text: sign})...)
		}
	}
	return result.HopPort, withFix("nothing-listens-on-port", result.Likely,
		"See where the program listens. Set targetPort to that port, or have it listen on 0.0.0.0 in the place of 127.0.0.1:", "exec", "--", "netstat", "-an")
}

// otherPortAnswers tries the ports that the pod declares, if the targetPort is none of them.
func (c *checker) otherPortAnswers(ctx context.Context, route *probedRoute, r replica, a answer, evidence []result.Evidence) (result.Finding, bool) {
	if route.Service == nil || r.Pod == nil || slices.ContainsFunc(r.Pod.Spec.Containers, func(container corev1.Container) bool {
		return slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool { return int(port.ContainerPort) == r.Port })
	}) {
		return result.Finding{}, false
	}
	for _, port := range diagnose.UntargetedPorts(route.Service, r.Pod) {
		other := &answer{from: a.from, request: c.request(diagnose.AppRoute{}, diagnose.AppBackend{Address: r.Address, Port: port}.HostPort())}
		if c.sendAll(ctx, answers{other}); other.works() {
			return c.path.WrongTargetPort(route.AppRoute, r.Pod, port, evidence[0], other.evidence()), true
		}
	}
	return result.Finding{}, false
}

// amongGood makes a finding of the replicas, and keeps the cause of the first that fails.
func (c *checker) amongGood(own result.Finding, bad, good []replica) result.Finding {
	finding := c.path.Finding("bad-replica", bad[0].Node(), result.Confirmed, own.Evidence...)
	works := good[0].answers.probed()[0].evidence()
	works.Source = good[0].String() + ", " + works.Source
	finding.Evidence, finding.Candidates = append(finding.Evidence, works), own.Candidates
	var names, fixes []string
	for _, r := range bad {
		if names = append(names, r.String()); r.Pod != nil {
			fixes = append(fixes, c.path.KubectlOn("delete", "pod", &r.Pod.ObjectMeta))
		}
	}
	finding.Cause += fmt.Sprintf(" %d of %d: %s.", len(bad), len(bad)+len(good), strings.Join(names, ", "))
	if bad[0].status() == 0 || len(bad[0].answers.failed()) > 0 {
		finding.Cause += " " + own.Cause
	}
	if len(fixes) > 0 {
		finding.Fix = "# Replace the pods that fail. A readiness probe that makes the same request would keep traffic from them.\n" + strings.Join(fixes, "\n")
	}
	return finding
}
