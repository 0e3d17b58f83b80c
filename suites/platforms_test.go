package suites

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
)

func TestEachPlatformSkipsOnlyWhatItLacks(t *testing.T) {
	const calico, hairpin = "crd.projectcalico.org", cluster.FeatureBalancerHairpin
	differences := []string{hairpin, FeatureNetworkPolicy, cluster.FeatureWindowsPolicy, cluster.FeatureWindowsDNSConfig, cluster.FeatureWindowsHealthPort}
	for name, c := range map[string]struct {
		node, group string
		lacks       []string
	}{
		"OpenShift": {`metadata: {labels: {node.openshift.io/os_id: Windows}}`, "k8s.ovn.org", []string{cluster.FeatureWindowsPolicy, cluster.FeatureWindowsHealthPort}},
		"RKE2":      {`{spec: {providerID: "aws:///a/i-1"}, status: {nodeInfo: {kubeletVersion: v1.33.4+rke2r1}}}`, calico, nil},
		"AKS":       {`metadata: {labels: {kubernetes.azure.com/cluster: MC_a}}`, "cilium.io", []string{cluster.FeatureWindowsPolicy}},
		"EKS":       {`status: {nodeInfo: {kubeletVersion: v1.33.4-eks-99d6cc0}}`, "", []string{hairpin, FeatureNetworkPolicy, cluster.FeatureWindowsDNSConfig}},
		"GKE":       {`metadata: {labels: {cloud.google.com/gke-nodepool: windows}}`, calico, nil},
		"CAPZ":      {`{metadata: {annotations: {cluster.x-k8s.io/cluster-name: a}}, spec: {providerID: "azure:///a"}}`, calico, nil},
	} {
		g, env := NewWithT(t), envOf(2, "10.0.20348")
		var node corev1.Node
		g.Expect(yaml.Unmarshal([]byte(c.node), &node)).To(Succeed())
		env.Platform, env.Capabilities.APIGroups = cluster.PlatformOf([]*corev1.Node{&node}), []string{c.group}
		g.Expect(env.Platform.Name).To(Equal(name))
		lacked := func() (names []string) {
			for _, spec := range All() {
				at := slices.IndexFunc(spec.Needs, func(need Need) bool { return slices.Contains(differences, need.Name) && need.Missing(env) != "" })
				if at >= 0 && !slices.Contains(names, spec.Needs[at].Name) {
					names = append(names, spec.Needs[at].Name)
				}
				if at >= 0 && spec.Needs[at].Name != FeatureNetworkPolicy {
					g.Expect(spec.Labels()).To(ContainElement("windows"), "%s is skipped on %s", spec.Name(), name)
				}
			}
			return names
		}
		g.Expect(lacked()).To(ConsistOf(c.lacks), name)

		env.Features = Features{}
		for _, feature := range differences {
			env.Features[feature] = true
		}
		g.Expect(lacked()).To(BeEmpty(), "the user's word outranks what is assumed of %s", name)
	}
}

func TestTheLoadBalancerControllerOfAWSIsAskedForPodTargets(t *testing.T) {
	const alb, key = "ingress.k8s.aws/alb", "alb.ingress.kubernetes.io/target-type"
	g, own := NewWithT(t), fixtures.IngressSettings{Annotations: map[string]string{key: "instance"}}
	g.Expect(fixtures.IngressSettings{}.ForController(alb).Annotations).To(Equal(map[string]string{key: "ip"}))
	g.Expect(own.ForController(alb)).To(Equal(own))
	g.Expect(fixtures.IngressSettings{}.ForController("traefik.io/ingress-controller").Annotations).To(BeEmpty())
}
