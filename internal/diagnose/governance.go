package diagnose

import (
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// This file has the rules about what a cluster's owners allow, as opposed to what its network can do.

// IDRefused is the finding of objects that the cluster does not admit. It is no fault of the network.
const IDRefused = "admission-refused"

// OfRefusals is that finding. It is an error if a spec could not be carried out, and a warning if specs are only skipped.
func OfRefusals(refusals []result.Refusal, failed bool) result.Finding {
	return new(diagnosis).reportRefusals(refusals, failed, "--namespace").finished()
}

// WarnOfRefusal says that a probe pod or its namespace was not admitted.
func (p *AppPath) WarnOfRefusal(refusal result.Refusal) {
	p.Warn(p.d.reportRefusals([]result.Refusal{refusal}, false, "--probe-namespace").finished())
}

func refusedObjects(d *diagnosis) {
	var refusals []result.Refusal
	failed := false
	for _, spec := range d.specs() {
		refusals, failed = append(refusals, spec.Refusals...), failed || len(spec.Refusals) > 0 && spec.State == result.Failed
	}
	if len(refusals) > 0 {
		d.reportRefusals(refusals, failed, "--namespace").direct = true
	}
}

func (d *diagnosis) reportRefusals(refusals []result.Refusal, failed bool, namespaceFlag string) *draft {
	found := d.report(IDRefused)
	if !failed {
		found.Severity = result.SeverityWarning
	}
	var fixes []string
	for _, refusal := range refusals {
		found.on(refusal.Node).quote(refusal.What, "%s", refusal.Rule)
		fixes = union(fixes, []string{answerTo(refusal, namespaceFlag)})
	}
	return found.fixWith(fixes...)
}

// answerTo names the flag that answers a refusal. A rule has no type, so its words are all that there is to go by.
func answerTo(refusal result.Refusal, namespaceFlag string) string {
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(refusal.Rule), word) })
	}
	const patch = "with --pod-patch FILE, a strategic merge patch of a Pod whose container is named main"
	switch {
	case says("failed calling webhook"):
		return "The admission webhook does not answer: ask its owner. No flag gets round it."
	case refusal.Kind == "Namespace":
		return "Give the namespace the labels that the rule demands, with --namespace-label KEY=VALUE, or run in one that exists, with " + namespaceFlag + " NAME."
	case refusal.Stage == result.StageLoadBalancer && !says("exceeded quota"):
		return "Adapt the Services with --lb-annotation, --lb-source-range or --lb-class, or leave their specs out with --skip loadbalancer."
	case refusal.Stage == result.StageIngress && !says("exceeded quota"):
		return "Adapt the Ingress with --ingress-class or --ingress-annotation, or leave its specs out with --skip ingress."
	case refusal.Stage != "":
		return "Ask for an exception, or leave those specs out with --skip " + string(refusal.Stage) + "."
	case says("exceeded quota"):
		return "Raise the quota, test fewer nodes with --max-nodes N, or ask for less " + patch + "."
	case says("node label selector"):
		return "A default node selector keeps pods off these nodes. Run in a namespace whose selector is empty, with " + namespaceFlag + " NAME, or leave the nodes out with --node-selector."
	case says("violates podsecurity"):
		return "Run in a namespace whose Pod Security level admits the pod, with " + namespaceFlag + " NAME or --namespace-label pod-security.kubernetes.io/enforce=LEVEL."
	case says("registry", "registries", "image") && !says("imagepull"):
		return "Pull from a registry that the rule allows, with --mirror. Set anything else that it demands " + patch + "."
	default:
		return "Set what the rule demands " + patch + ". Its labels go on the run's other objects too."
	}
}

// brokeTraffic tells whether the run saw traffic to or from its pods fail.
func (v *view) brokeTraffic() bool {
	return slices.ContainsFunc(v.specs(), func(spec result.Spec) bool {
		return stageIndex(spec.Stage) >= stageIndex(result.StageIIS) && slices.ContainsFunc(spec.Paths, func(path result.Path) bool { return path.Outcome.Broken() })
	})
}

// namespaceDeniesTraffic needs a failure as well, since nothing may enforce the policy.
func namespaceDeniesTraffic(d *diagnosis) {
	var isolating []*networkingv1.NetworkPolicy
	open := map[networkingv1.PolicyType]bool{}
	for i := range d.NetworkPolicies {
		if policy := &d.NetworkPolicies[i]; d.ofThisRun(policy.Namespace) && policy.Spec.PodSelector.Size() == 0 {
			isolating = append(isolating, policy)
			for _, rule := range policy.Spec.Ingress {
				open[networkingv1.PolicyTypeIngress] = open[networkingv1.PolicyTypeIngress] || len(rule.From)+len(rule.Ports) == 0
			}
			for _, rule := range policy.Spec.Egress {
				open[networkingv1.PolicyTypeEgress] = open[networkingv1.PolicyTypeEgress] || len(rule.To)+len(rule.Ports) == 0
			}
		}
	}
	for _, policy := range isolating {
		closed := slices.DeleteFunc(slices.Clone(policy.Spec.PolicyTypes), func(direction networkingv1.PolicyType) bool { return open[direction] })
		if len(closed) == 0 || !d.brokeTraffic() {
			continue
		}
		found := d.report("namespace-default-deny").quote("NetworkPolicy "+fullName(&policy.ObjectMeta), "selects every pod, for %v, with %d rules that allow traffic",
			closed, len(policy.Spec.Ingress)+len(policy.Spec.Egress))
		if found.direct = true; len(isolating) > 1 || len(policy.Spec.Ingress)+len(policy.Spec.Egress) > 0 {
			// What is allowed may include the paths that failed, so their own causes stay in view.
			found.Confidence, found.direct = result.Likely, false
		}
	}
}

func sidecarsInjected(d *diagnosis) {
	for i := range d.Pods {
		pod := &d.Pods[i]
		if !d.ofThisRun(pod.Namespace) || pod.Labels[cluster.RunLabel] == "" {
			continue
		}
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if container.Name != "main" {
				d.report("sidecar-injected").on(pod.Spec.NodeName).quote("container "+container.Name, "runs %s in the run's pods", container.Image)
			}
		}
	}
}
