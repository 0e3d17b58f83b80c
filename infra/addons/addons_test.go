package addons

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

var apiServer = netip.MustParseAddrPort("10.77.8.2:6443")

// configure returns a configuration for Azure, where pods have an MTU of 1350, with the CNI's manifest from testdata.
func configure(t *testing.T, cni string, change func(*config.Config)) *config.Config {
	t.Helper()
	cfg := config.Default()
	cfg.CNI = config.CNI{Name: cni, Manifests: []string{"testdata/" + cni + ".yaml"}}
	if change != nil {
		change(cfg)
	}
	cfg, err := cfg.Complete(config.ProviderAzure)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return cfg
}

func render(t *testing.T, choice *Choice) *Addon {
	t.Helper()
	addon, err := choice.Render(t.Context(), apiServer)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return addon
}

// want compares a field, or the YAML or JSON text in it, with the expected YAML.
func want(t *testing.T, object *unstructured.Unstructured, expected string, path ...string) {
	t.Helper()
	g := NewWithT(t)
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	text, isText := field.(string)
	if !isText {
		encoded, _ := json.Marshal(field)
		text = string(encoded)
	}
	var got, wanted any
	g.Expect(yaml.Unmarshal([]byte(text), &got)).To(Succeed(), "%+v", path)
	g.Expect(yaml.Unmarshal([]byte(expected), &wanted)).To(Succeed(), "%+v", path)
	g.Expect(cmp.Equal(got, wanted)).To(BeTrue(), "%+v", path)
}

func TestFlannelGetsAVXLANThatWindowsCanJoin(t *testing.T) {
	addon := render(t, Choose(configure(t, config.Flannel, nil))[0])
	want(t, addon.Find("ConfigMap", flannelConfigMap), `{Network: 10.244.0.0/16, SubnetLen: 24, Backend: {Type: vxlan, VNI: 4096, Port: 4789, MTU: 1400}}`, "data", "net-conf.json")
	want(t, addon.Find("DaemonSet", "linux-half"), `{kubernetes.io/os: linux}`, podField("nodeSelector")...)
	want(t, addon.Find("DaemonSet", "kube-flannel-ds-windows"), `{kubernetes.io/os: windows}`, podField("nodeSelector")...)
}

func TestCalicoCannotHaveItsKnownFaults(t *testing.T) {
	addon := render(t, Choose(configure(t, config.Calico, func(c *config.Config) { c.CNI.Registry = "r.example/rc" }))[0])
	want(t, addon.Find("ConfigMap", "kubernetes-services-endpoint"), `{KUBERNETES_SERVICE_HOST: 10.77.8.2, KUBERNETES_SERVICE_PORT: "6443"}`, "data")
	ipam, installation := addon.Find("IPAMConfig", "default"), addon.Find("Installation", "default")
	want(t, ipam, `true`, "spec", "strictAffinity")
	want(t, installation, `{registry: r.example/rc/, serviceCIDRs: [10.96.0.0/16], calicoNetwork: {bgp: Disabled, windowsDataplane: HNS, mtu: 1350,
		nodeAddressAutodetectionV4: {kubernetes: NodeInternalIP}, ipPools: [{cidr: 10.244.0.0/16, encapsulation: VXLAN, natOutgoing: Enabled}]}}`, "spec")
	NewWithT(t).Expect(slices.Index(addon.Objects, ipam)).To(BeNumerically("<=", slices.Index(addon.Objects, installation)), "Calico could start before strict affinity is set")
	NewWithT(t).Expect(addon.workloads()).To(ContainElement(workload{"DaemonSet", "calico-system", "calico-node-windows"}))
}

func TestAntreaOnWindowsFindsTheAPIServerWithoutKubeProxy(t *testing.T) {
	choices := Choose(configure(t, config.Antrea, nil))
	addon := render(t, choices[0])
	want(t, addon.Find("ConfigMap", "antrea-config"), `{serviceCIDR: 10.96.0.0/16, defaultMTU: 1350, tunnelType: geneve}`, "data", antreaAgentFile)
	want(t, addon.Find("ConfigMap", "antrea-windows-config"),
		`{serviceCIDR: 10.96.0.0/16, defaultMTU: 1350, kubeAPIServerOverride: "https://10.77.8.2:6443", antreaProxy: {proxyAll: true}}`, "data", antreaAgentFile)
	want(t, addon.Find("DaemonSet", "windows-half"), `{kubernetes.io/os: windows}`, podField("nodeSelector")...)
	NewWithT(t).Expect(slices.ContainsFunc(choices, func(c *Choice) bool { return strings.Contains(c.Name, "kube-proxy") })).To(BeFalse(), "kube-proxy would run beside Antrea's proxy")
}

func TestImagesMove(t *testing.T) {
	addon := render(t, Choose(configure(t, config.Flannel, func(c *config.Config) {
		c.CNI.Registry = "r.example/rc/"
		c.Images.Replace = map[string]string{"ghcr.io/flannel-io/flannel": "own.example/flannel:patched"}
	}))[0])
	NewWithT(t).Expect(addon.Images()).To(BeComparableTo([]string{HostProcessImage, "own.example/flannel:patched", "r.example/rc/flannel-io/flannel-cni-plugin:v1"}))
}

func TestManifestsAreDownloadedOnceByVersion(t *testing.T) {
	for _, c := range []struct {
		cni, version string
		paths        []string
	}{
		{config.Calico, "3.29.7", []string{"/projectcalico/calico/v3.29.7/manifests/tigera-operator.yaml"}},
		{config.Calico, "3.30.0", []string{"/projectcalico/calico/v3.30.0/manifests/operator-crds.yaml", "/projectcalico/calico/v3.30.0/manifests/tigera-operator.yaml"}},
		{config.Flannel, "0.28.4", []string{"/flannel-io/flannel/releases/download/v0.28.4/kube-flannel.yml"}},
		{config.Antrea, "2.7.0", []string{"/antrea-io/antrea/releases/download/v2.7.0/antrea.yml", "/antrea-io/antrea/releases/download/v2.7.0/antrea-windows-with-ovs.yml"}},
	} {
		var asked []string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked = append(asked, r.URL.Path)
			http.ServeFile(w, r, "testdata/"+c.cni+".yaml")
		}))
		choice := Choose(configure(t, c.cni, func(cfg *config.Config) {
			cfg.CNI.Version, cfg.CNI.Manifests, cfg.Downloads.GitHub, cfg.Downloads.GitHubRaw = c.version, nil, server.URL, server.URL
		}))[0]
		render(t, choice)
		render(t, choice)
		server.Close()
		NewWithT(t).Expect(asked).To(HaveExactElements(c.paths))
	}
}

func TestAWrongManifestOrVersionIsBadInput(t *testing.T) {
	g := NewWithT(t)
	refused := func(cfg *config.Config, want string) {
		t.Helper()
		err := Choose(cfg)[0].Load(t.Context())
		g.Expect(exit.Status(err)).To(Equal(exit.BadUsage))
		g.Expect(err.Error()).To(ContainSubstring(want))
	}
	path := filepath.Join(t.TempDir(), "cni.yaml")
	local := configure(t, config.Flannel, func(c *config.Config) { c.CNI.Manifests = []string{path} })
	refused(local, "reading cni.manifests")
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: kube-flannel-cfg}\n"
	for text, want := range map[string]string{
		"# nothing\n":                  "holds no object",
		"<html>sign in</html>":         "document 1 of the manifest of Flannel: it is not a Kubernetes object",
		configMap + "---\na: [":        "document 2",
		"apiVersion: v1\nkind: Secret": "the Secret has no name",
		configMap:                      "reading net-conf.json",
		"apiVersion: v1\nkind: Secret\nmetadata: {name: a}": "has no ConfigMap named kube-flannel-cfg",
	} {
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		refused(local, want)
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	refused(configure(t, config.Flannel, func(c *config.Config) { c.CNI.Manifests, c.Downloads.GitHub = nil, server.URL }), "check cni.version")
}
