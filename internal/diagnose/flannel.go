package diagnose

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

const (
	flannelConfig      = "kube-flannel-cfg"
	flannelBackendType = "flannel.alpha.coreos.com/backend-type"
	flannelBackendData = "flannel.alpha.coreos.com/backend-data"
	// Flannel on Windows takes only this port, and no VNI below this one.
	windowsVXLANPort = 4789
	lowestWindowsVNI = 4096
)

type flannelNetwork struct {
	Network string
	Backend struct {
		Type               string
		VNI, Port          int
		DirectRouting, GBP bool
	}
}

// flannelNetwork returns the configuration of the Linux nodes, or nil if none was seen.
func (v *view) flannelNetwork() (*corev1.ConfigMap, *flannelNetwork) {
	var candidates []*corev1.ConfigMap
	for _, set := range v.daemonSetsOf(flannel) {
		for _, name := range configMapsUsedBy(&set.Spec.Template.Spec) {
			if !cluster.MeantForWindows(&set.Spec.Template.Spec) {
				candidates = append(candidates, v.configMap(set.Namespace, name))
			}
		}
	}
	if v.mayHave(traitFlannel) {
		candidates = append(candidates, v.configMap("kube-flannel", flannelConfig), v.configMap("", flannelConfig))
	}
	for _, config := range candidates {
		var network flannelNetwork
		if config != nil && json.Unmarshal([]byte(config.Data["net-conf.json"]), &network) == nil {
			return config, &network
		}
	}
	return nil, nil
}

func flannelSettings(d *diagnosis) {
	config, network := d.flannelNetwork()
	if config == nil {
		return
	}
	report := func(id, format string, args ...any) {
		d.reportForWindows(id).quote(configSource(config)+", net-conf.json", format, args...).fixWith(d.flannelFix(config)...)
	}
	switch backend := network.Backend; backend.Type {
	case "host-gw":
	case "vxlan":
		if backend.VNI < lowestWindowsVNI {
			report("flannel-vni-too-low", "Backend.VNI is %s", settingOr(backend.VNI, "not set, so Linux takes 1 and Windows 4096"))
		}
		if backend.Port != windowsVXLANPort {
			report("flannel-vxlan-port-mismatch", "Backend.Port is %s", settingOr(backend.Port, "not set, so Linux takes 8472 and Windows 4789"))
		}
		if backend.DirectRouting || backend.GBP {
			report("flannel-option-unsupported", "Backend.DirectRouting is %t and Backend.GBP is %t", backend.DirectRouting, backend.GBP)
		}
	default:
		report("flannel-option-unsupported", "Backend.Type is %s", cmp.Or(backend.Type, "not set, which means udp"))
	}
}

func settingOr(value int, unset string) string {
	if value == 0 {
		return unset
	}
	return strconv.Itoa(value)
}

func (v *view) flannelFix(config *corev1.ConfigMap) []string {
	lines := []string{
		comment(`In net-conf.json, set "Backend": {"Type": "vxlan", "VNI": 4096, "Port": 4789}. Pod traffic between nodes stops until all have restarted.`),
		v.kubectlOn("edit", "configmap", &config.ObjectMeta),
	}
	for _, set := range v.daemonSetsOf(flannel) {
		lines = append(lines, v.kubectlOn("rollout restart", "daemonset", &set.ObjectMeta))
	}
	return append(lines, comment("If the VNI changed, also remove the old interface on each Linux node: ip link delete flannel.1"))
}

// flannelNodeVNIs reads what each node is running with, which may not be what the ConfigMap now says.
func flannelNodeVNIs(d *diagnosis) {
	if !d.mayHave(traitFlannel) {
		return
	}
	nodesWith := map[int][]string{}
	for i := range d.Nodes {
		node := &d.Nodes[i]
		if vni := decode[struct{ VNI int }]([]byte(node.Annotations[flannelBackendData])).VNI; vni != 0 && node.Annotations[flannelBackendType] == "vxlan" {
			nodesWith[vni] = append(nodesWith[vni], node.Name)
		}
	}
	vnis := slices.Sorted(maps.Keys(nodesWith))
	if len(vnis) == 0 {
		return
	}
	wanted := slices.MaxFunc(vnis, func(a, b int) int { return len(nodesWith[a]) - len(nodesWith[b]) })
	if _, network := d.flannelNetwork(); network != nil && nodesWith[network.Backend.VNI] != nil {
		wanted = network.Backend.VNI
	}
	var found *draft
	switch {
	case vnis[0] < lowestWindowsVNI:
		found, wanted = d.reportForWindows("flannel-vni-too-low"), max(lowestWindowsVNI, vnis[len(vnis)-1])
		if config, network := d.flannelNetwork(); config != nil && network.Backend.VNI < lowestWindowsVNI {
			found.fixWith(d.flannelFix(config)...)
		}
	case len(vnis) > 1:
		found = d.report("flannel-vni-mismatch")
	default:
		return
	}
	for _, vni := range vnis {
		if found.quote("annotation "+flannelBackendData, "VNI %d on %s", vni, listOf(nodesWith[vni])); vni != wanted {
			found.on(nodesWith[vni]...)
		}
	}
}
