package hns

import (
	"testing"

	. "github.com/onsi/gomega"
)

// No platform publishes a dump of HNS, so each state follows from the configuration in the file that it names.
func TestStockSettingsGiveNoFindingAndAFaultStillDoes(t *testing.T) {
	const pods, services = "10.244.0.0/16", "10.96.0.0/12"
	for source, stock := range map[string]struct {
		networks   []Network
		exceptions []string
		dsr        bool
		kubelet    string
	}{
		"OpenShift: windows-machine-config-operator, pkg/nodeconfig/payload/payload.go": {
			networks:   []Network{{Name: "BaseOVNKubernetesHybridOverlayNetwork", Type: "Overlay"}, {Name: "OVNKubernetesHybridOverlayNetwork", Type: "Overlay"}},
			exceptions: []string{services}, dsr: true,
		},
		"AKS with CNI overlay: AgentBaker, staging/cse/windows/azurecnifunc.ps1": {
			networks: []Network{{Name: "ext", Type: "L2Bridge"}, {Name: "azure", Type: "L2Bridge"}}, exceptions: []string{pods}, dsr: true,
		},
		"GKE: kubernetes, cluster/gce/windows/k8s-node-setup.psm1": {
			networks:   []Network{{Name: "External", Type: "L2Bridge"}, {Name: "l2bridge", Type: "L2Bridge"}},
			exceptions: []string{"169.254.0.0/16", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "192.0.0.0/24", "192.88.99.0/24", "240.0.0.0/4"},
		},
		"RKE2 with Flannel: rke2, pkg/windows/flannel.go": {
			networks: []Network{{Name: "flannel.4096", Type: "Overlay"}}, exceptions: []string{pods, services}, dsr: true, kubelet: "v1.33.4+rke2r1",
		},
	} {
		state, cluster := healthy()
		for i := range stock.networks {
			stock.networks[i].ManagementIP = "192.0.2.20"
		}
		stock.networks[len(stock.networks)-1].Subnets = state.Networks[2].Subnets
		state.Networks, state.Endpoints[0].Policies[0].ExceptionList, state.PolicyLists[0].Policies[0].IsDSR = stock.networks, stock.exceptions, stock.dsr
		if !stock.networks[0].isFlannels() {
			state.CNIConfigs = nil
		}
		cluster.Nodes[0].Status.NodeInfo.KubeletVersion = stock.kubelet
		NewWithT(t).Expect(Findings([]State{*state}, *cluster)).To(BeEmpty(), source)

		state.Endpoints[0].Policies[0].ExceptionList = append(stock.exceptions, "0.0.0.0/0")
		NewWithT(t).Expect(Findings([]State{*state}, *cluster)).To(HaveExactElements(HaveField("ID", "outbound-nat-exception-too-wide")), source)
	}
}
