package diagnose

import (
	"maps"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// A trait is a CNI, a platform or an operating system without which a cause cannot happen.
type trait string

const (
	traitWindows trait = "windows"
	traitCalico  trait = "calico"
	traitFlannel trait = "flannel"
	traitAntrea  trait = "antrea"
	traitAWS     trait = "aws"
	traitAzure   trait = "azure"
	traitVSphere trait = "vsphere"
)

// mayHave is false only if the cluster is known to lack the trait.
func (v *view) mayHave(t trait) bool {
	switch t {
	case traitWindows:
		return len(v.windowsNodes) > 0 || !v.listed(Nodes)
	case traitAWS, traitAzure, traitVSphere:
		return len(v.clouds) == 0 || v.clouds[t]
	default:
		return len(v.cnis) == 0 || v.cnis[t]
	}
}

func (v *view) platform() cluster.Platform {
	return cluster.PlatformOf(slices.Collect(maps.Values(v.nodes)))
}

// indexTraits notes the CNIs and the platforms of which there is a sign.
func (v *view) indexTraits() {
	v.clouds, v.cnis = map[trait]bool{}, map[trait]bool{}
	for i := range v.Nodes {
		scheme, _, _ := strings.Cut(v.Nodes[i].Spec.ProviderID, "://")
		if slices.Contains([]trait{traitAWS, traitAzure, traitVSphere, "gce"}, trait(scheme)) {
			v.clouds[trait(scheme)] = true
		}
		if v.Nodes[i].Annotations[flannelBackendType] != "" {
			v.cnis[traitFlannel] = true
		}
	}
	for c, t := range map[component]trait{calicoNode: traitCalico, flannel: traitFlannel, antreaAgent: traitAntrea, otherCNI: "other"} {
		if len(v.daemonSetsOf(c)) > 0 {
			v.cnis[t] = true
		}
	}
	if v.hasCalico() {
		v.cnis[traitCalico] = true
	}
	// In a paste, one CNI's objects do not show that another is absent.
	if !v.listed(DaemonSets) {
		clear(v.cnis)
	}
}

func eksSettings(d *diagnosis) {
	if len(d.windowsNodes) == 0 {
		return
	}
	// An access entry can grant the same, and the API does not show it. So a live cluster needs a sign of trouble too.
	suspect := d.Taken.IsZero() || slices.ContainsFunc(d.windowsNames(), func(node string) bool { return d.troubled[node] })
	if config := d.configMap("kube-system", "aws-auth"); suspect && config != nil && !strings.Contains(config.Data["mapRoles"], "eks:kube-proxy-windows") {
		d.report("eks-kube-proxy-rbac-missing").on(d.windowsNames()...).quote(configSource(config), "mapRoles has no group eks:kube-proxy-windows")
	}
	if config := d.configMap("kube-system", "amazon-vpc-cni"); config != nil && config.Data["enable-windows-ipam"] != "true" {
		d.report("eks-pod-ip-not-assigned").on(d.windowsNames()...).quote(configSource(config), "enable-windows-ipam is not true").
			fixWith(d.patch("configmap", &config.ObjectMeta, `{"data":{"enable-windows-ipam":"true"}}`))
	}
}

func ovnCustomPort(d *diagnosis) {
	const server2019 = 17763
	type spec struct {
		DefaultNetwork struct {
			OVNKubernetesConfig struct {
				HybridOverlayConfig struct{ HybridOverlayVXLANPort int }
			}
		}
	}
	for _, network := range d.custom(openShiftNetworks) {
		port := decode[spec](network.Spec).DefaultNetwork.OVNKubernetesConfig.HybridOverlayConfig.HybridOverlayVXLANPort
		for _, node := range d.windowsNodes {
			if port != 0 && port != windowsVXLANPort && cluster.WindowsBuild(node) == server2019 {
				d.report("ovn-custom-vxlan-port-unsupported").on(node.Name).
					quote(network.source(), "hybridOverlayVXLANPort: %d", port).quote(nodeSource(node), "runs Windows Server 2019")
			}
		}
	}
}
