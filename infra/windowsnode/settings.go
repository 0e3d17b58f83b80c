package windowsnode

import (
	_ "embed"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"text/template"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
)

// CRISocket is where containerd listens on Windows.
const CRISocket = "npipe:////./pipe/containerd-containerd"

// release is a version of Windows Server.
type release struct {
	build int
	// revisionForCalico is the oldest update that Calico's requirements for Windows allow.
	revisionForCalico int
	// overrides are the ones that Cluster API's images set to work around faults in Windows' networking.
	overrides []override
}

var releases = map[string]release{
	"2019": {build: 17763, revisionForCalico: 1432},
	"2022": {build: 20348, revisionForCalico: 169, overrides: []override{{"1114842764", 0}}},
	"2025": {build: 26100, overrides: []override{{"520997518", 1}}},
}

// KubeletFlags are the flags of a Windows node's kubelet. The service does not read kubeadm's flag file, so these are all of them.
func KubeletFlags(name string, address netip.Addr) []string {
	return []string{
		"--windows-service",
		"--windows-priorityclass=ABOVE_NORMAL_PRIORITY_CLASS",
		"--hostname-override=" + name,
		"--node-ip=" + address.String(),
		"--config=C:/var/lib/kubelet/config.yaml",
		"--cert-dir=C:/var/lib/kubelet/pki",
		"--bootstrap-kubeconfig=C:/etc/kubernetes/bootstrap-kubelet.conf",
		"--kubeconfig=C:/etc/kubernetes/kubelet.conf",
		"--container-runtime-endpoint=" + CRISocket,
		// The kubelet refuses to start if only the first of these two is set.
		"--cgroups-per-qos=false",
		"--enforce-node-allocatable=",
		"--resolv-conf=",
	}
}

// NeedsTestSigning tells whether the CNI loads a test-signed driver, for which Secure Boot must be off.
func NeedsTestSigning(cfg *config.Config) bool { return cfg.CNI.Name == config.Antrea }

func containerdURL(cfg *config.Config) string {
	return fmt.Sprintf("%s/containerd/containerd/releases/download/v%s/containerd-%[2]s-windows-amd64.tar.gz", cfg.Downloads.GitHub, cfg.Windows.Containerd)
}

func kubernetesURL(cfg *config.Config) string {
	return cfg.Downloads.Kubernetes + "/" + cfg.Kubernetes.Version + "/bin/windows/amd64"
}

// Downloads lists every URL that Prepare fetches.
func Downloads(cfg *config.Config) []string {
	urls := []string{containerdURL(cfg), containerdURL(cfg) + ".sha256sum"}
	for _, program := range []string{"/kubelet.exe", "/kubeadm.exe", "/kube-log-runner.exe"} {
		urls = append(urls, kubernetesURL(cfg)+program, kubernetesURL(cfg)+program+".sha256")
	}
	return urls
}

//go:embed containerd.toml.tmpl
var containerdTemplateText string

var containerdTemplate = template.Must(template.New("config.toml").Parse(containerdTemplateText))

func containerdSettings(cfg *config.Config) (containerd, error) {
	number := cfg.Windows.Containerd
	parsed, err := version.ParseGeneric(number)
	if err != nil {
		return containerd{}, fmt.Errorf("reading containerd's version: %w", err)
	}
	var text strings.Builder
	err = containerdTemplate.Execute(&text, struct {
		Before2, BinDirs       bool
		PauseImage, Registries string
	}{
		Before2:    parsed.Major() < 2,
		BinDirs:    parsed.AtLeast(version.MajorMinor(2, 1)),
		PauseImage: cfg.Windows.PauseImage,
		Registries: `C:\k\hybrid-e2e\registries`,
	})
	if err != nil {
		return containerd{}, fmt.Errorf("writing containerd's configuration: %w", err)
	}
	settings := containerd{
		URL:    containerdURL(cfg),
		Config: text.String(),
	}
	for _, registry := range slices.Sorted(maps.Keys(cfg.Images.Mirrors)) {
		settings.Mirrors = append(settings.Mirrors, mirror{
			Folder: registryFolder(registry),
			Text:   fmt.Sprintf("[host.'%s']\n  capabilities = ['pull', 'resolve']\n", cfg.Images.Mirrors[registry]),
		})
	}
	return settings, nil
}

// registryFolder is containerd's name for a registry's folder, in which Windows allows no colon.
func registryFolder(registry string) string {
	if host, port, ok := strings.Cut(registry, ":"); ok {
		return host + "_" + port + "_"
	}
	return registry
}

func firewallSettings(cfg *config.Config) firewall {
	sources := []string{cfg.Network.Underlay.String(), cfg.Network.Pods.String()}
	for _, existing := range cfg.Windows.Machines {
		for _, address := range []netip.Addr{existing.Address, existing.Gateway} {
			if address.IsValid() && !slices.Contains(sources, address.String()) {
				sources = append(sources, address.String())
			}
		}
	}
	return firewall{Sources: sources, TurnOff: cfg.CNI.Name == config.Antrea}
}
