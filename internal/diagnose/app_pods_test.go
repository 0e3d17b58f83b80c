package diagnose

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestAPendingPodGetsTheCauseThatKeepsItsNodesAway(t *testing.T) {
	const objects = `
kind: List
items:
  - {apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/os: linux}}, status: {conditions: [{type: Ready, status: "True"}]}}
  - {apiVersion: v1, kind: Node, metadata: {name: b, labels: {kubernetes.io/os: %s}}, status: {conditions: [{type: Ready, status: "%s"}]}}
  - apiVersion: v1
    kind: Pod
    metadata: {namespace: shop, name: web}
    spec: {nodeSelector: {kubernetes.io/os: windows}}
    status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", message: 0/2 nodes are available}]}`
	for _, test := range []struct{ system, ready, want string }{
		{"windows", "True", "pod-not-scheduled"},
		{"windows", "False", "node-not-ready"},
		{"linux", "True", IDNoWindowsNode},
	} {
		g, snapshot := NewWithT(t), &Snapshot{App: &App{Kind: "Pod", Namespace: "shop", Name: "web"}, Listed: []Resource{Nodes, Pods}}
		list, err := yaml.YAMLToJSON(fmt.Appendf(nil, objects, test.system, test.ready))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(snapshot.Add(list)).To(Equal(3))
		path, err := snapshot.Follow()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(path.Result().Findings).To(ConsistOf(HaveField("ID", test.want)))
	}
}
