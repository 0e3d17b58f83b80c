package config

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

const header = "apiVersion: hybrid-e2e/v1\n"

var sameSettings = cmp.Options{cmpopts.IgnoreUnexported(Config{}), cmpopts.EquateComparable(netip.Addr{}, netip.Prefix{}), cmpopts.EquateEmpty()}

func complete(provider, text string) (*Config, error) {
	c, err := parse("c.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return c.Complete(provider)
}

func mustComplete(t *testing.T, provider, text string) *Config {
	t.Helper()
	c, err := complete(provider, text)
	gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred())
	return c
}

func examples(t testing.TB) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, provider := range []string{ProviderLab, ProviderKind, ProviderHyperV, ProviderAzure} {
		text, err := os.ReadFile("../../examples/" + provider + ".yaml")
		gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred())
		texts[provider] = string(text)
	}
	return texts
}

func TestExamplesAreValidAndSurviveBeingSaved(t *testing.T) {
	g := gomega.NewWithT(t)
	for provider, text := range examples(t) {
		original := mustComplete(t, provider, text)
		saved, err := original.Marshal()
		g.Expect(err).NotTo(gomega.HaveOccurred())
		g.Expect(mustComplete(t, provider, string(saved))).To(gomega.BeComparableTo(original, sameSettings), provider)
	}
}

// Together the samples set every key of format 1. They must never be edited: every later release has to read them.
func TestFormatOneStaysValid(t *testing.T) {
	g := gomega.NewWithT(t)
	for _, provider := range []string{ProviderKind, ProviderHyperV, ProviderAzure} {
		text, err := os.ReadFile("testdata/v1/" + provider + ".yaml")
		g.Expect(err).NotTo(gomega.HaveOccurred())
		c := mustComplete(t, "", string(text))
		g.Expect(c.Provider).To(gomega.Equal(provider), provider)
		g.Expect(c.Name).To(gomega.Equal("first"), provider)
	}
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	g := gomega.NewWithT(t)
	text, path := examples(t)[ProviderHyperV], filepath.Join(t.TempDir(), "c.yaml")
	want := mustComplete(t, "", text)
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	for name, saved := range map[string]string{"CRLF": crlf, "BOM": "\ufeff" + text, "UTF-16": wide, "quoted": strings.Replace(text, "cpus: 4", `cpus: "4"`, 1), "markers": "---\n" + text + "---\n"} {
		g.Expect(os.WriteFile(path, []byte(saved), 0o600)).To(gomega.Succeed())
		got, err := Load(path)
		if err == nil {
			got, err = got.Complete("")
		}
		g.Expect(err).NotTo(gomega.HaveOccurred())
		g.Expect(got).To(gomega.BeComparableTo(want, sameSettings), name)
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	g := gomega.NewWithT(t)
	const machine = "windows:\n  machines:\n  - {name: a, address: 192.0.2.1, keyFile: k}\n"
	for _, c := range []struct{ provider, text, want string }{
		{"azure", "windows:\n  wokers: 2\n", "c.yaml:3: windows.wokers: unknown key: the keys here are containerd, machines,"},
		{"azure", "kubernetes:\n  node_image: x\n", "c.yaml:3: kubernetes.node_image: unknown key: did you mean nodeImage?"},
		{"azure", "name: a\nname: b\n", "c.yaml:3: name: is set already, on line 2"},
		{"azure", "linux: {workers: two}\n", "c.yaml:2: linux.workers: must be a whole number"},
		{"azure", "linux: {workers: 1.5}\n", "linux.workers: must be a whole number"},
		{"azure", "linux: {workers: 0}\n", "c.yaml:2: linux.workers: 0 is not between 1 and 50"},
		{"azure", "cni: calico\n", "c.yaml:2: cni: must be a set of"},
		{"azure", "cni: {manifests: a.yaml}\n", "cni.manifests: must be a list"},
		{"azure", "azure: {lifetime: 8}\n", "azure.lifetime: must be a duration"},
		{"azure", "linux:\n\tworkers: 1\n", "c.yaml:3: not valid YAML: indent with spaces"},
		{"hyperv", "hyperv:\n  windowsImage: \"C:\\Users\\x.vhdx\"\n", "'single quotes'"},
		{"azure", "---\nname: b\n", "c.yaml:3: a second YAML document"},
		{"azure", "provider: kind\n", "c.yaml:2: provider: the file is for kind, but azure was asked for"},
		{"azure", "name: My Cluster\n", "c.yaml:2: name:"},
		{"azure", "network: {pods: 10.244.0.0}\n", "network.pods: must be a range"},
		{"azure", "network: {pods: 'fd00::/48'}\n", "network.pods: must be an IPv4 range"},
		{"azure", "network: {pods: 10.244.1.0/16}\n", "did you mean 10.244.0.0/16?"},
		{"azure", "network:\n  pods: 10.96.0.0/12\n", "c.yaml:3: network.pods: 10.96.0.0/12 overlaps network.services"},
		{"azure", "network:\n  underlay: 10.244.0.0/16\n", "c.yaml:3: network.underlay: 10.244.0.0/16 overlaps network.pods"},
		{"azure", "network: {windows: 10.77.0.0/24}\n", "overlaps network.linux"},
		{"azure", "network: {kind: 172.18.0.0/24}\n", "lies outside network.underlay"},
		{"azure", "network: {pods: 10.244.0.0/22}\n", "has a /24 for 4 nodes, and the cluster has 5"},
		{"azure", "network: {underlay: 192.168.0.0/16}\n", "which Calico reserves"},
		{"azure", "cni: {name: flannel}\nnetwork: {pods: 192.168.0.0/16}\n", "which Flannel reserves"},
		{"hyperv", "network: {windows: 10.77.1.0/24}\n", "must equal network.linux"},
		{"azure", "kubernetes: {version: 1.30}\n", `"v1.30" is not a release with three numbers`},
		{"azure", "kubernetes: {version: v1.28.0}\n", "use 1.31 or later"},
		{"azure", "windows: {containerd: 1.7.28}\n", "c.yaml:2: windows.containerd: Kubernetes v1.36.1 needs containerd 2.2 or later"},
		{"azure", "kubernetes: {version: 1.35.0}\nwindows: {containerd: 2.0.5}\n", "needs containerd 2.1.5"},
		{"azure", "kubernetes: {nodeImage: 'kindest/node:v1.35.0'}\n", "holds Kubernetes v1.35.0"},
		{"azure", "cni: {version: v3.26.1}\n", "calico v3.26.1 is not supported: use 3.27 or later"},
		{"azure", "name:\u00a0a\nlinux: {}\n", "c.yaml:2: not valid YAML: replace the no-break space"},
		{"azure", "```\n", "c.yaml:2: not valid YAML: remove the Markdown fence"},
		{"", "provider: AKS\n", `c.yaml:2: provider: "AKS" is not one of`},
		{"azure", "cni: {name: cilium}\n", `"cilium" is not one of calico, flannel, antrea`},
		{"lab", "cni: {name: antrea}\n", "the lab runs only flannel"},
		{"azure", "windows: {version: 2016}\n", "not one of 2019, 2022, 2025"},
		{"azure", "metallb: {disabled: true}\n", "Traefik needs MetalLB"},
		{"azure", "images: {replace: {'a/b:1': 'c/d:1'}}\n", "a repository with no tag"},
		{"azure", "images: {mirrors: {../x: 'https://m.example'}}\n", "must be a registry's host"},
		{"azure", machine, "only the kind provider joins existing machines"},
		{"kind", "windows: {workers: 2}\n", "the kind provider makes no VM"},
		{"kind", machine + "  - {name: a, address: 192.0.2.2, keyFile: k}\n", "c.yaml:5: windows.machines[1].name: a is listed twice"},
		{"kind", machine + "  - {name: b}\n", "c.yaml:5: windows.machines[1]: needs a name, an address and a keyFile"},
		{"kind", machine + "  - {name: b, address: 10.77.8.9, keyFile: k}\n", "lies inside network.kind"},
	} {
		_, err := complete(c.provider, header+c.text)
		g.Expect(exit.Status(err)).To(gomega.Equal(exit.BadUsage), c.text)
		g.Expect(err.Error()).To(gomega.ContainSubstring(c.want), c.text)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	g := gomega.NewWithT(t)
	aliases := header + "images:\n  load: &a [" + strings.Repeat("x,", 300) + "]\nwindows:\n  machines: [&m {" + strings.Repeat("k: 1,", 300) + "}" + strings.Repeat(",*m", 300) + "]"
	for text, want := range map[string]string{
		"# nothing\n": "the file is empty",
		"name: a\n":   "apiVersion: is missing",
		"[a, b]\n":    "must be a set of",
		aliases:       "over the limit of 20000 values",
		"apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n": "valid:\n  c.yaml:1: apiVersion: this release reads hybrid-e2e/v1",
	} {
		_, err := parse("c.yaml", []byte(text))
		g.Expect(err).To(gomega.HaveOccurred(), text)
		g.Expect(err.Error()).To(gomega.ContainSubstring(want), text)
	}
}

func TestAPasswordInAURLIsRefusedAndNotShown(t *testing.T) {
	g := gomega.NewWithT(t)
	_, err := complete("azure", header+"downloads: {github: 'https://me:hunter2@m.example'}\n")
	g.Expect(err).To(gomega.HaveOccurred())
	g.Expect(err.Error()).NotTo(gomega.ContainSubstring("hunter2"))
}

func TestAddressesFollowTheUnderlay(t *testing.T) {
	const text = header + "network: {underlay: 172.20.0.0/16}\n"
	azure, hyperv := mustComplete(t, "azure", text).Network, mustComplete(t, "hyperv", text).Network
	for want, got := range map[string]string{
		"172.20.0.10":     azure.LinuxHost().String(),
		"172.20.1.22":     azure.WindowsAddress(1).String(),
		"172.20.0.22":     hyperv.WindowsAddress(1).String(),
		"172.20.8.0/25":   azure.KindNodes().String(),
		"172.20.8.128/26": azure.LoadBalancers().String(),
	} {
		gomega.NewWithT(t).Expect(got).To(gomega.Equal(want))
	}
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	g := gomega.NewWithT(t)
	dir := t.TempDir()
	c, err := parse(filepath.Join(dir, "c.yaml"), []byte(header+"cni: {manifests: [cni.yaml]}\n"))
	if err == nil {
		c, err = c.Complete("kind")
	}
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(c.CNI.Manifests[0]).To(gomega.Equal(filepath.Join(dir, "cni.yaml")))
}

func TestOverridesWinAndDropWhatTheyMakeStale(t *testing.T) {
	g := gomega.NewWithT(t)
	file, err := parse("c.yaml", []byte(header+"kubernetes: {version: v1.35.0, nodeImage: own/node}\ncni: {version: v3.31.0, manifests: [a.yaml], registry: r.example}\n"))
	g.Expect(err).NotTo(gomega.HaveOccurred())
	got, err := file.With(Overrides{KubernetesVersion: "1.34.3", CNI: Flannel, LinuxWorkers: new(3)}).Complete("azure")
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(got.Kubernetes.NodeImage).To(gomega.Equal("kindest/node:v1.34.3"))
	g.Expect(got.Linux.Workers).To(gomega.Equal(3))
	g.Expect(cmp.Equal(got.CNI, CNI{Name: Flannel, Version: "v0.28.9"})).To(gomega.BeTrue(), "got %+v", got)
	gomega.NewWithT(t).Expect(file.With(Overrides{CNIVersion: "3.30.0"}).CNI).To(gomega.And(gomega.HaveField("Manifests", gomega.BeNil()), gomega.HaveField("Registry", "r.example")))
	_, err = file.With(Overrides{CNIVersion: "new"}).Complete("azure")
	g.Expect(err).To(gomega.HaveOccurred())
	g.Expect(err.Error()).NotTo(gomega.ContainSubstring("c.yaml"))
	g.Expect(file.CNI.Version).To(gomega.Equal("v3.31.0"))
	g.Expect(file.source.has("cni.version")).To(gomega.BeTrue(), "the file's configuration changed to %+v", file)
}

func TestEveryKeyIsDocumented(t *testing.T) {
	g := gomega.NewWithT(t)
	page, err := os.ReadFile("../../docs/configuration.md")
	g.Expect(err).NotTo(gomega.HaveOccurred())
	saved, err := mustComplete(t, "kind", examples(t)[ProviderKind]).Marshal()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	for _, key := range mustComplete(t, "kind", string(saved)).Given() {
		onOwnPage := strings.HasPrefix(key, "hyperv.") || strings.HasPrefix(key, "azure.")
		name := strings.ReplaceAll(key, "[0]", "[]")
		g.Expect(!onOwnPage && !strings.Contains(string(page), "`"+name)).To(gomega.BeFalse(), "the page does not tell of %s", name)
	}
}

func FuzzLoad(f *testing.F) {
	for provider, text := range examples(f) {
		f.Add(provider, text)
	}
	f.Fuzz(func(t *testing.T, provider, text string) {
		c, err := complete(provider, text)
		if err != nil {
			gomega.NewWithT(t).Expect(exit.Status(err)).To(gomega.Equal(exit.BadUsage), "not a usage error: %v", err)
			return
		}
		gomega.NewWithT(t).Expect(c.Network.Kind.Contains(c.Network.LoadBalancers().Addr())).To(gomega.BeTrue(), "%+v", c.Network)
		gomega.NewWithT(t).Expect(c.Network.Pods.Overlaps(c.Network.Services)).To(gomega.BeFalse(), "%+v", c.Network)
	})
}
