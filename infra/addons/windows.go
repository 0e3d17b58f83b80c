package addons

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
)

// HostProcessImage is an empty image for pods that run the programs of their Windows node.
const HostProcessImage = "mcr.microsoft.com/oss/kubernetes/windows-host-process-containers-base-image:v1.0.0"

// CNIPluginsVersion is the release of the reference CNI plugins that Flannel delegates to.
const CNIPluginsVersion = "v1.9.1"

// The other plugins that Flannel needs on Windows.
const (
	flannelPluginVersion = "v1.9.1"
	// The release has this suffix, and its archives do not.
	flannelPluginRelease = flannelPluginVersion + "-flannel1"
	sdnPluginsVersion    = "v0.3.3"
	sdnPluginsSHA256     = "12ce767c9bc5b8088021339bedd119a85d40bc2e18df5c55ca629b1ef4d346c5"
)

const (
	flannelHealthPort   = 10267
	kubeProxyHealthPort = 10256
)

var flannelNetwork = "flannel." + strconv.Itoa(flannelVNI)

// hostProcess is a DaemonSet that runs one of our scripts on each Windows node. The script downloads a
// release's own programs, so any version can be tested and no image has to be published.
type hostProcess struct {
	Name, Namespace, ServiceAccount string
	Container                       string
	HealthPort                      int
	ReadyPath                       string
	Env                             map[string]string
	APIServer                       netip.AddrPort
}

func (a *Addon) addHostProcess(daemon hostProcess, file string) error {
	script := powershell.Library()
	for _, name := range []string{"common.ps1", file} {
		text, err := embedded.ReadFile("scripts/" + name)
		if err != nil {
			return err
		}
		script += "\n" + string(text)
	}
	return addOwn(a, "host-process.yaml", struct {
		hostProcess
		Image, Script, ScriptDigest string
	}{daemon, HostProcessImage, script, fmt.Sprintf("%x", sha256.Sum256([]byte(script)))})
}

// CNIPluginsURL is the archive of the reference CNI plugins for a platform. Its checksum is at the same URL plus .sha256.
func CNIPluginsURL(cfg *config.Config, os, arch string) string {
	return fmt.Sprintf("%s/containernetworking/plugins/releases/download/%s/cni-plugins-%s-%s-%[2]s.tgz", cfg.Downloads.GitHub, CNIPluginsVersion, os, arch)
}

// windowsURLs are what the scripts of our Windows pods download.
type windowsURLs struct{ kubeProxy, flannel, flannelPlugin, cniPlugins, sdnPlugins string }

func downloadsOf(cfg *config.Config) windowsURLs {
	github := cfg.Downloads.GitHub
	return windowsURLs{
		kubeProxy:     cfg.Downloads.Kubernetes + "/" + cfg.Kubernetes.Version + "/bin/windows/amd64/kube-proxy.exe",
		flannel:       github + "/flannel-io/flannel/releases/download/" + cfg.CNI.Version + "/flanneld.exe",
		flannelPlugin: fmt.Sprintf("%s/flannel-io/cni-plugin/releases/download/%s/cni-plugin-flannel-windows-amd64-%s.tgz", github, flannelPluginRelease, flannelPluginVersion),
		cniPlugins:    CNIPluginsURL(cfg, "windows", "amd64"),
		sdnPlugins:    fmt.Sprintf("%s/microsoft/windows-container-networking/releases/download/%s/windows-container-networking-cni-amd64-%[2]s.zip", github, sdnPluginsVersion),
	}
}

// WindowsDownloads lists every URL that the add-ons' pods fetch on a Windows node.
func WindowsDownloads(cfg *config.Config) (urls []string) {
	from := downloadsOf(cfg)
	if cfg.CNI.Name != config.Antrea {
		urls = append(urls, from.kubeProxy, from.kubeProxy+".sha256")
	}
	if cfg.CNI.Name == config.Flannel {
		urls = append(urls, from.flannel, from.flannelPlugin, from.flannelPlugin+".sha256", from.cniPlugins, from.cniPlugins+".sha256", from.sdnPlugins)
	}
	return urls
}

// flannelForBoth adds our own DaemonSet for Windows, since upstream has none.
func flannelForBoth(cfg *config.Config, manifest []byte, apiServer netip.AddrPort) (*Addon, error) {
	addon, err := Flannel(manifest, FlannelOptions{Pods: cfg.Network.Pods, MTU: cfg.Network.MTU})
	if err != nil {
		return nil, err
	}
	addon.moveToRegistry(cfg)
	configMap := addon.Find("ConfigMap", flannelConfigMap)
	netConf, _, _ := unstructured.NestedString(configMap.Object, "data", "net-conf.json")
	// Flannel answers /healthz before it has a network.
	readyPath := "/healthz"
	if release, err := version.ParseGeneric(cfg.CNI.Version); err == nil && release.AtLeast(version.MustParseGeneric("0.28.9")) {
		readyPath = "/readyz"
	}
	from := downloadsOf(cfg)
	return addon, addon.addHostProcess(hostProcess{
		Name: "kube-flannel-ds-windows", Namespace: configMap.GetNamespace(), ServiceAccount: "flannel",
		Container: "kube-flannel", HealthPort: flannelHealthPort, ReadyPath: readyPath, APIServer: apiServer,
		Env: map[string]string{
			"NET_CONF":           netConf,
			"KUBE_NETWORK":       flannelNetwork,
			"POD_CIDR":           cfg.Network.Pods.String(),
			"SERVICE_CIDR":       cfg.Network.Services.String(),
			"FLANNEL_URL":        from.flannel,
			"FLANNEL_PLUGIN_URL": from.flannelPlugin,
			"CNI_PLUGINS_URL":    from.cniPlugins,
			"SDN_PLUGINS_URL":    from.sdnPlugins,
			"SDN_PLUGINS_SHA256": sdnPluginsSHA256,
		},
	}, "Start-Flannel.ps1")
}

func kubeProxyForWindows(cfg *config.Config, apiServer netip.AddrPort) (*Addon, error) {
	env := map[string]string{
		"KUBE_PROXY_URL": downloadsOf(cfg).kubeProxy,
		"KUBE_NETWORK":   flannelNetwork,
	}
	if cfg.CNI.Name == config.Calico {
		env["KUBE_NETWORK"], env["SOURCE_VIP_ENDPOINT"] = "Calico", "Calico_ep"
		// Calico's policies need the client's address, which only direct server return keeps.
		env["EXTRA_FLAGS"] = "--enable-dsr=true"
		if !atLeast(cfg.Kubernetes.Version, 1, 33) {
			env["EXTRA_FLAGS"] += " --feature-gates=WinDSR=true"
		}
	}
	addon := &Addon{Name: "kube-proxy for Windows"}
	return addon, addon.addHostProcess(hostProcess{
		Name: "kube-proxy-windows", Namespace: "kube-system", ServiceAccount: "kube-proxy",
		Container: "kube-proxy", HealthPort: kubeProxyHealthPort, ReadyPath: "/healthz", APIServer: apiServer, Env: env,
	}, "Start-KubeProxy.ps1")
}
