package builder

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/setupfailure"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/suites"
)

// servedBy has every download and the node image come from a server that lacks one of them.
func servedBy(t *testing.T, lacking string) func(*config.Config) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, lacking) {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return func(c *config.Config) {
		c.Downloads = config.Downloads{Kubernetes: server.URL, GitHub: server.URL, GitHubRaw: server.URL}
		c.Kubernetes.NodeImage = server.Listener.Addr().String() + "/kindest/node:v1.36.1"
	}
}

func TestADeadDownloadIsNamedBeforeAnyMachineIsMade(t *testing.T) {
	g := NewWithT(t)
	fakePrograms(t, map[string]string{"ssh": ""})
	for lacking, want := range map[string]string{
		"windows-amd64-v1.9.1.tgz.sha256": "cni-plugin-flannel-windows-amd64-v1.9.1.tgz.sha256: the server has no such file",
		"/kubeadm.exe":                    "v1.36.1/bin/windows/amd64/kubeadm.exe",
		".tar.gz":                         "containerd-2.3.4-windows-amd64.tar.gz",
		"/manifests/v1.36.1":              "there is no node image",
	} {
		provider := new(cloud).provider(t, servedBy(t, lacking))
		_, err := provider.Up(t.Context())
		g.Expect(err).To(MatchError(ContainSubstring(want)))
		g.Expect(exit.Status(err)).To(Equal(exit.BadUsage))
		g.Expect(provider.Exists()).To(BeFalse())
	}
}

func TestAFailedStageHasItsOwnRow(t *testing.T) {
	g := NewWithT(t)
	fakePrograms(t, map[string]string{"ssh": ""})
	provider := new(cloud).provider(t, servedBy(t, "nothing"))
	g.Expect(provider.Bill()).To(ContainSubstring("2 Windows VMs, which are billed"))
	_, err := provider.Up(t.Context())
	failure, _ := errors.AsType[*setupfailure.Error](err)
	g.Expect(failure).NotTo(BeNil(), "%v", err)
	var report result.Report
	failure.AddTo(&report)
	g.Expect(report.Verdict).To(Equal(result.VerdictError))
	g.Expect(report.Specs).To(HaveExactElements(HaveField("Name", "[sig-windows] [setup] the machines and their network are made")))
	g.Expect(provider.Bill()).To(BeEmpty(), "the machines are paid for already")
}

// kind v0.33.0, pkg/cluster/internal/providers/docker/provision.go: getProxyEnv.
func TestTheNodesReachWindowsWithoutTheProxy(t *testing.T) {
	g := NewWithT(t)
	fakePrograms(t, nil)
	provider, folder := new(cloud).provider(t, nil), t.TempDir()
	b := provider.newBuild(provider.options.Config, ledger.Preview(provider.dir))
	g.Expect(os.WriteFile(filepath.Join(folder, "config.json"), []byte(`{"proxies": {"default": {"noProxy": "of.docker.test"}}}`), 0o600)).To(Succeed())
	t.Setenv("DOCKER_CONFIG", folder)
	t.Setenv("no_proxy", "")
	t.Setenv("NO_PROXY", "")
	g.Expect(b.withoutProxy()).To(Equal("of.docker.test,10.77.0.0/16"))
	t.Setenv("no_proxy", "office.test")
	g.Expect(b.withoutProxy()).To(Equal("office.test,10.77.0.0/16"))
}

// A new need of the extended profile must be turned on or declared, or no release could pass qualify --strict.
func TestEveryOptionalNeedIsTurnedOnOrDeclared(t *testing.T) {
	g := NewWithT(t)
	fakePrograms(t, nil)
	specs, err := suites.All().Select(engine.Filter{Profile: "extended"})
	g.Expect(err).NotTo(HaveOccurred())
	// A run finds these in the cluster itself.
	observed := []string{engine.LacksIngress, engine.LacksGateway, engine.LacksPermission, engine.FeatureNetworkPolicy, cluster.FeatureWindowsPolicy}
	for _, cni := range []string{config.Calico, config.Flannel, config.Antrea} {
		provider := new(cloud).provider(t, func(c *config.Config) { c.CNI.Name, c.MetalLB.Disabled, c.Traefik.Disabled = cni, false, false })
		hints, absent := provider.newBuild(provider.options.Config, ledger.Preview(provider.dir)).hints(), provider.CannotHave()
		g.Expect(absent).NotTo(ContainElement(BeElementOf(engine.LacksGateway, engine.LacksHostProcess, engine.LacksEgress)))
		env := &engine.Env{Set: &fixtures.Set{Layout: fixtures.NewLayout(nil, cluster.Scope{}, 0)}, Features: hints.Features, EgressTarget: hints.EgressTarget}
		env.HostNetwork, env.Workloads.HostProcess = hints.HostNetwork, hints.HostProcess
		for _, spec := range specs {
			for _, need := range spec.Needs {
				if need.Kind != result.SkipWindowsLimit && !slices.Contains(absent, need.Name) && !slices.Contains(observed, need.Name) {
					g.Expect(need.Missing(env)).To(BeEmpty(), "%s on %s", spec.Name(), cni)
				}
			}
		}
	}
}
