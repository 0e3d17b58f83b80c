//go:build kind

// Package kind tests the kind provider against a real Docker engine. It needs root or sudo, and bin/hybrid-e2e.
package kind

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/infra/builder"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/kind"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/setupfailure"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	clusterName = "hybrid-e2e-test"
	command     = "../../bin/hybrid-e2e"
	upTimeout   = 6 * time.Minute
)

func TestStandInsJoinKindAndPassTheCoreProfile(t *testing.T) {
	g := NewWithT(t)
	NewWithT(t).Expect(os.Stat(command)).Error().NotTo(HaveOccurred(), "run `make test-kind`, which builds the command first")
	t.Setenv(builder.StateDirVariable, t.TempDir())
	parts, err := lab.New(lab.Options{Progress: t.Output()}).ProvideParts(t.Context(), t.TempDir(), standInAddresses...)
	g.Expect(err).NotTo(HaveOccurred())
	image, version := nodeImage(t, parts)
	machines := startStandIns(t, parts, image)
	g.Expect(serve(t, mirrorAddress, parts.Registry)).To(Succeed())
	cfg := configure(t, parts, image, version)
	provider, err := builder.New(builder.Options{Config: cfg, Progress: t.Output(), Platform: kind.New(func(m config.Machine) builder.Worker { return machines[m.Name] })})
	g.Expect(err).NotTo(HaveOccurred())
	before := hostState(t)
	t.Cleanup(func() {
		if t.Failed() {
			logCluster(t, machines["windows-1"])
		}
		g.Expect(provider.Down(context.WithoutCancel(t.Context()))).To(Succeed())
		after := hostState(t)
		g.Expect(after).To(Equal(before))
		g.Expect(provider.Exists()).To(BeFalse(), "down left something\nbefore:\n%s\nafter:\n%s", before, after)
		for name, machine := range machines {
			g.Expect(machine.wasReset).To(BeTrue(), "down left %s in the cluster", name)
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), upTimeout)
	defer cancel()

	t.Log("An underlay that translates addresses is refused before the join")
	translate := func(action string) {
		must(t, asRoot("iptables", "--wait", "-t", "nat", action, "POSTROUTING", "-s", standInAddresses[1].String(), "-d", cfg.Network.Kind.String(), "-j", "MASQUERADE")...)
	}
	translate("-I")
	_, err = provider.Up(ctx)
	translate("-D")
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("windows-2 reaches the control plane, but not from its address"))
	g.Expect(err.Error()).NotTo(ContainSubstring("windows-1"))
	failure, _ := errors.AsType[*setupfailure.Error](err)
	g.Expect(failure).To(HaveField("Stage", setupfailure.Nodes))
	g.Expect(failure.Snapshot.Nodes).To(HaveLen(2))
	g.Expect(failure.Snapshot.Logs).To(ContainElement(HaveField("Source", "log of containerd on windows-2")))

	t.Log("Without the translation, up resumes")
	controlPlane := func() string {
		return must(t, "docker", "inspect", "--format", "{{.Id}}", clusterName+"-control-plane")
	}
	first := controlPlane()
	made, err := provider.Up(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(controlPlane()).To(Equal(first), "the cluster was made anew")
	wantNoBootstrapToken(t, made.Kubeconfig)

	t.Log("The command finds the cluster by its record, doctor finds no fault, and the core profile passes")
	g.Expect(hybridE2E(t, "up", "--provider", "kind", "--name", clusterName)).To(Equal(made.Kubeconfig))
	reports := t.TempDir()
	t.Log(hybridE2E(t, "run", "--kubeconfig", made.Kubeconfig, "--profile", "core", "--strict", "--yes", "--timeout", "4m", "--report-dir", reports))
	wantAPassWithTheStandIn(t, filepath.Join(reports, "report.json"))

	t.Log("What the provider turns on for the extended profile works")
	t.Log(hybridE2E(t, "run", "--kubeconfig", made.Kubeconfig, "--profile", "extended", "--focus", "gateway", "--require", "gateway", "--yes", "--timeout", "4m", "--report-dir", reports))
}

func configure(t *testing.T, parts *lab.Parts, image, version string) *config.Config {
	t.Helper()
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "cluster.yaml")
	text := strings.NewReplacer(
		"$NAME", clusterName, "$KUBERNETES", version, "$NODE_IMAGE", image,
		"$FLANNEL_PLUGIN", parts.FlannelCNIPlugin, "$FLANNEL", parts.FlannelVersion, "$METALLB", parts.MetalLBVersion, "$TRAEFIK", parts.TraefikVersion,
		"$FIRST", standInAddresses[0].String(), "$SECOND", standInAddresses[1].String(), "$ROUTER", routerAddress.String(), "$MIRROR", "http://"+mirrorAddress.String(), "$RELEASES", releases(t, parts),
	).Replace(clusterTemplate)
	g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	cfg, err := config.Load(path)
	if err == nil {
		cfg, err = cfg.Complete("")
	}
	g.Expect(err).NotTo(HaveOccurred())
	return cfg
}

func hybridE2E(t *testing.T, args ...string) string {
	t.Helper()
	process := exec.CommandContext(t.Context(), command, args...)
	process.Stderr = t.Output()
	out, err := process.Output()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%+v", process)
	return strings.TrimSpace(string(out))
}

// hostState lists what the provider makes on this machine.
func hostState(t *testing.T) string {
	t.Helper()
	rules := must(t, asRoot("iptables", "-t", "filter", "-S")...) + "\n" + must(t, asRoot("iptables", "-t", "nat", "-S")...)
	return strings.Join(slices.Concat(
		slices.DeleteFunc(strings.Split(rules, "\n"), func(rule string) bool { return !strings.Contains(rule, " he-") }),
		[]string{
			must(t, "docker", "ps", "--all", "--format", "{{.Names}}", "--filter", "name="+clusterName),
			must(t, "docker", "network", "ls", "--format", "{{.Name}}", "--filter", "name="+clusterName),
		}), "\n")
}

func wantNoBootstrapToken(t *testing.T, kubeconfig string) {
	t.Helper()
	g := NewWithT(t)
	target, err := cluster.Kubeconfig{Path: kubeconfig}.Connect()
	g.Expect(err).NotTo(HaveOccurred())
	tokens, err := target.Client.CoreV1().Secrets(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{FieldSelector: "type=bootstrap.kubernetes.io/token"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(tokens.Items).To(BeEmpty())
}

func wantAPassWithTheStandIn(t *testing.T, path string) {
	t.Helper()
	g := NewWithT(t)
	var report result.Report
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	g.Expect(err).NotTo(HaveOccurred())
	hasStandIn := slices.ContainsFunc(report.Cluster.Nodes, func(node result.Node) bool { return node.Name == "windows-2" && node.OS == "windows" && node.StandIn })
	g.Expect(report.Verdict).To(BeEquivalentTo("pass"))
	g.Expect(hasStandIn).To(BeTrue(), "the verdict is %s, on the nodes %+v", report.Verdict, report.Cluster.Nodes)
}

// logCluster shows what a failure leaves to see, since the cluster goes with the test.
func logCluster(t *testing.T, machine *standIn) {
	for container, script := range map[string]string{
		clusterName + "-control-plane": "kubectl get nodes,pods --all-namespaces --output wide; kubectl get events --all-namespaces --field-selector type=Warning | tail -n 30",
		machine.container:              "journalctl --unit kubelet --lines 25 --no-pager --output cat; tail -n 10 /var/log/containers/*",
	} {
		out, err := run(context.WithoutCancel(t.Context()), "", "docker", "exec", container, "sh", "-c", script)
		t.Logf("%s: %v\n%s", container, err, out)
	}
}
