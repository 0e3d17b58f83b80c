package hns

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const getNetworks = "Get-HnsNetwork"

func (n Network) is(types ...string) bool { return slices.Contains(types, strings.ToLower(n.Type)) }

// isPlaceholder tells the network that only keeps the virtual switch alive. AKS calls it ext.
func (n Network) isPlaceholder() bool {
	return strings.EqualFold(n.Name, "External") || n.Name == "ext"
}

func (n Network) carriesPods() bool {
	return !n.is("nat", "ics", "internal", "private") && !strings.EqualFold(n.Name, "nat") && !n.isPlaceholder()
}

func (n Network) isFlannels() bool { return strings.HasPrefix(n.Name, "flannel.") }

func (n *node) checkNetworks() {
	for _, network := range n.Networks {
		if address, err := netip.ParseAddr(network.ManagementIP); err == nil && address.Is4() && address.IsLinkLocalUnicast() {
			cause := selfAssigned
			if strings.EqualFold(network.Name, "Calico") {
				cause = calicoSelfAssigned
			}
			n.report(cause, result.Likely, getNetworks, "network %s has ManagementIP %s", network.Name, address)
		}
	}
	config := n.activeCNIConfig()
	n.checkCNIConfig(config)
	if !n.Has(PartNetworks) {
		return
	}
	hasPodNetwork := slices.ContainsFunc(n.Networks, Network.carriesPods)
	usesFlannel := slices.ContainsFunc(n.Networks, Network.isFlannels) || config.Type == "flannel"
	// RKE2 starts Flannel without that network.
	isRKE2 := strings.Contains(n.object.Status.NodeInfo.KubeletVersion, "+rke2")
	if usesFlannel && !isRKE2 && !slices.ContainsFunc(n.Networks, Network.isPlaceholder) {
		spaced := slices.IndexFunc(n.Adapters, func(a Adapter) bool {
			return a.Status == "Up" && len(a.Addresses) > 0 && strings.Contains(a.Name, " ") && !strings.HasPrefix(a.Name, "vEthernet")
		})
		if hasPodNetwork {
			n.report(externalMissing, result.Possible, getNetworks, "%s", n.networkList())
		} else if spaced >= 0 {
			n.report(adapterNotFound, result.Possible, getNetworks, "%s; the adapter is named %q", n.networkList(), n.Adapters[spaced].Name)
		}
	}
	// Some plugins make the network only for the first pod, so an idle node needs none.
	if !hasPodNetwork && len(n.pods) > 0 {
		n.report(networkMissing, result.Confirmed, getNetworks, "%s, and pod %s needs one for pods", n.networkList(), podName(n.pods[0]))
	} else if !hasPodNetwork && n.Node == "" {
		n.report(networkMissing, result.Possible, getNetworks, "%s", n.networkList())
	}
}

func podName(pod *corev1.Pod) string { return pod.Namespace + "/" + pod.Name }

func (n *node) networkList() string {
	if len(n.Networks) == 0 {
		return "there is no network"
	}
	names := make([]string, len(n.Networks))
	for i, network := range n.Networks {
		names[i] = strings.TrimSuffix(fmt.Sprintf("%s (%s)", network.Name, network.Type), " ()")
	}
	return "the only networks are " + strings.Join(names, ", ")
}

// cniConfig is a .conf file, or the first plugin of a .conflist.
type cniConfig struct {
	path       string
	Type       string
	APIVersion json.Number
	Delegate   *cniConfig
	Plugins    []cniConfig
}

// activeCNIConfig returns the file that containerd uses: the first by name.
func (n *node) activeCNIConfig() (config cniConfig) {
	if len(n.CNIConfigs) == 0 {
		return config
	}
	first := slices.MinFunc(n.CNIConfigs, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	// A field that does not decode stays empty, and so gives no finding.
	_ = json.Unmarshal([]byte(first.Text), &config)
	if len(config.Plugins) > 0 {
		config = config.Plugins[0]
	}
	config.path = first.Path
	return config
}

func (n *node) checkCNIConfig(config cniConfig) {
	if config.Type == "nat" {
		n.report(natConfigFirst, result.Confirmed, "CNI configuration", "%s has type nat", config.path)
	}
	plugin := config
	if config.Delegate != nil {
		plugin = *config.Delegate
	}
	if plugin.Type == "win-overlay" && plugin.APIVersion != "2" && strings.HasPrefix(n.object.Status.NodeInfo.ContainerRuntimeVersion, "containerd") {
		n.report(oldPluginAPI, result.Likely, "CNI configuration", "%s has type win-overlay without apiVersion 2", config.path)
	}
}
