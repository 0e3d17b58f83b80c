package diagnose

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestATargetIsBlamedOnlyBesideAWorkingControl(t *testing.T) {
	overlay := func(t trial) bool { return t.remote() && t.is("pod-to-pod") }
	for want, fault := range map[string]func(trial) bool{
		"node-traffic-fails": func(t trial) bool { return overlay(t) && t.touches("windows-1") },
		"no-working-control": func(t trial) bool { return overlay(t) || t.is("loadbalancer", "ingress") },
	} {
		s := simulate(healthy(t), timeout, fault)
		s.Run.Targets = []string{"windows-1"}
		NewWithT(t).Expect(Findings(s)).To(HaveExactElements(HaveField("ID", want)))
	}
}

func TestWithNoLinuxNodeTestedTheLoadBalancerAndIngressAreNotBlamed(t *testing.T) {
	s := simulate(healthy(t), timeout, func(t trial) bool { return t.is("loadbalancer", "ingress") && t.touches("windows-1") })
	s.Run.WithoutLinux = true
	s, err := s.Redacted()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(Findings(s)).To(HaveExactElements(And(HaveField("ID", "no-working-control"), HaveField("Nodes", BeEmpty()), HaveField("Candidates", BeEmpty()))))
}
