//go:build kind

// Package kind tests the kind provider against a real Docker engine. It needs root or sudo, and bin/hybrid-e2e.
package kind

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/kind"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	clusterName = "hybrid-e2e-test"
	command     = "../../bin/hybrid-e2e"
	upTimeout   = 6 * time.Minute
)

func TestStandInsJoinKindAndPassTheCoreProfile(t *testing.T) {
	if _, err := os.Stat(command); err != nil {
		t.Fatalf("run `make test-kind`, which builds the command first: %v", err)
	}
	t.Setenv(kind.StateDirVariable, t.TempDir())
	parts, err := lab.New(lab.Options{Progress: t.Output()}).ProvideParts(t.Context(), t.TempDir(), standInAddresses...)
	if err != nil {
		t.Fatal(err)
	}
	image, version := nodeImage(t, parts)
	machines := startStandIns(t, parts, image)
	if err := serve(t, mirrorAddress, parts.Registry); err != nil {
		t.Fatal(err)
	}
	cfg := configure(t, parts, image, version)
	provider, err := kind.New(kind.Options{Config: cfg, Progress: t.Output(), Reach: func(m config.Machine) kind.Worker { return machines[m.Name] }})
	if err != nil {
		t.Fatal(err)
	}
	before := hostState(t)
	t.Cleanup(func() {
		if t.Failed() {
			logCluster(t, machines["windows-1"])
		}
		if err := provider.Down(context.WithoutCancel(t.Context())); err != nil {
			t.Error(err)
		}
		if after := hostState(t); after != before || provider.Exists() {
			t.Errorf("down left something\nbefore:\n%s\nafter:\n%s", before, after)
		}
		for name, machine := range machines {
			if !machine.wasReset {
				t.Errorf("down left %s in the cluster", name)
			}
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
	if err == nil || !strings.Contains(err.Error(), "windows-2 reaches the control plane, but not from its address") || strings.Contains(err.Error(), "windows-1") {
		t.Fatalf("got %v", err)
	}

	t.Log("Without the translation, up resumes")
	controlPlane := func() string {
		return must(t, "docker", "inspect", "--format", "{{.Id}}", clusterName+"-control-plane")
	}
	first := controlPlane()
	made, err := provider.Up(ctx)
	if err != nil {
		t.Fatal(err)
	}
	if controlPlane() != first {
		t.Error("the cluster was made anew")
	}
	wantNoBootstrapToken(t, made.Kubeconfig)

	t.Log("The command finds the cluster by its record, doctor finds no fault, and the core profile passes")
	if path := hybridE2E(t, "up", "--provider", "kind", "--name", clusterName); path != made.Kubeconfig {
		t.Errorf("up printed %q, want %q", path, made.Kubeconfig)
	}
	reports := t.TempDir()
	t.Log(hybridE2E(t, "run", "--kubeconfig", made.Kubeconfig, "--profile", "core", "--strict", "--yes", "--timeout", "4m", "--report-dir", reports))
	wantAPassWithTheStandIn(t, filepath.Join(reports, "report.json"))
}

func configure(t *testing.T, parts *lab.Parts, image, version string) *config.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cluster.yaml")
	text := strings.NewReplacer(
		"$NAME", clusterName, "$KUBERNETES", version, "$NODE_IMAGE", image,
		"$FLANNEL_PLUGIN", parts.FlannelCNIPlugin, "$FLANNEL", parts.FlannelVersion, "$METALLB", parts.MetalLBVersion, "$TRAEFIK", parts.TraefikVersion,
		"$FIRST", standInAddresses[0].String(), "$SECOND", standInAddresses[1].String(), "$ROUTER", routerAddress.String(), "$MIRROR", "http://"+mirrorAddress.String(), "$RELEASES", releases(t, parts),
	).Replace(clusterTemplate)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(path)
	if err == nil {
		cfg, err = cfg.Complete("")
	}
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func hybridE2E(t *testing.T, args ...string) string {
	t.Helper()
	process := exec.CommandContext(t.Context(), command, args...)
	process.Stderr = t.Output()
	out, err := process.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", process, err, out)
	}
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
	target, err := cluster.Kubeconfig{Path: kubeconfig}.Connect()
	if err != nil {
		t.Fatal(err)
	}
	tokens, err := target.Client.CoreV1().Secrets(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{FieldSelector: "type=bootstrap.kubernetes.io/token"})
	if err != nil || len(tokens.Items) > 0 {
		t.Errorf("%d bootstrap tokens are left: %v", len(tokens.Items), err)
	}
}

func wantAPassWithTheStandIn(t *testing.T, path string) {
	t.Helper()
	var report result.Report
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	if err != nil {
		t.Fatal(err)
	}
	hasStandIn := slices.ContainsFunc(report.Cluster.Nodes, func(node result.Node) bool { return node.Name == "windows-2" && node.OS == "windows" && node.StandIn })
	if report.Verdict != "pass" || !hasStandIn {
		t.Errorf("the verdict is %s, on the nodes %+v", report.Verdict, report.Cluster.Nodes)
	}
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
