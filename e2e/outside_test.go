//go:build unix

package e2e

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
)

// fakeSSH hands its last argument to a shell, as a server does.
const fakeSSH = `#!/bin/sh
[ "$5" = ssh://me@bastion:2222 ] && exec sh -c "$6"
`

func TestEveryKindOfOutsideProbesAndLeavesNothing(t *testing.T) {
	g := NewWithT(t)
	bin := t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(bin, "ssh"), []byte(fakeSSH), 0o700)).To(Succeed())
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	backend := httptest.NewServer(agent.Backend{Identity: "backend"})
	defer backend.Close()
	installer := &probe.AgentInstaller{Stall: time.Minute}

	for _, text := range []string{"local", "exec:env 'A=b c'", "ssh://me@bastion:2222"} {
		host, err := parseOutside(text)
		g.Expect(err).NotTo(HaveOccurred())
		set := &fixtures.Set{Manifests: fixtures.Manifests{RunID: fixtures.NewRunID()}, Streams: probe.NewStreams(t.Context(), 1), AgentInstaller: installer}
		start, detach := host.attach(set)
		prober, err := start(t.Context())
		g.Expect(err).NotTo(HaveOccurred(), text)
		got := prober.Probe(t.Context(), agent.Request{Kind: agent.KindHTTP, Address: backend.Listener.Addr().String()})
		g.Expect(got.Identity).To(Equal("backend"), text)
		detach(t.Context())
		_, err = os.Stat("/tmp/" + set.Namespace())
		g.Expect(err).To(HaveOccurred(), text)
	}
}

func TestANodeOrPodOfTheClusterIsNotOutside(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("KUBERNETES_SERVICE_HOST", "10.96.0.1")
	for _, test := range []struct{ server, nodeAddress, want string }{
		{"https://10.96.0.1:443", "192.0.2.1", "runs in a pod"},
		{"https://192.0.2.1:6443", "127.0.0.1", "is the node a"},
		// A job's pod in another cluster is outside this one.
		{"https://10.96.0.10:6443", "192.0.2.1", ""},
	} {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "a"}}
		node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: test.nodeAddress}}
		got := outsideHost{}.unusable(&cluster.Cluster{Config: &rest.Config{Host: test.server}}, fixtures.NewLayout([]*corev1.Node{node}, cluster.Scope{}, 0))
		g.Expect(got).To(ContainSubstring(test.want), "%+v", test)
		g.Expect(test.want == "" && got != "").To(BeFalse(), "%+v: got %q", test, got)
	}
}
