package addons

import (
	"net/netip"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
)

const calicoOperator = "tigera-operator"

// calico turns the operator's manifests into Calico with VXLAN on both systems.
func calico(cfg *config.Config, manifest []byte, apiServer netip.AddrPort) (*Addon, error) {
	addon, err := FromManifest("Calico", manifest)
	if err != nil {
		return nil, err
	}
	operator, err := addon.need("Deployment", calicoOperator)
	if err != nil {
		return nil, err
	}
	addon.moveToRegistry(cfg)
	addon.operated = []workload{
		{"DaemonSet", "calico-system", "calico-node"},
		{"Deployment", "calico-system", "calico-kube-controllers"},
		{"DaemonSet", "calico-system", "calico-node-windows"},
	}
	settings := struct {
		Namespace, Registry string
		APIServer           netip.AddrPort
		Network             config.Network
	}{Namespace: operator.GetNamespace(), APIServer: apiServer, Network: cfg.Network}
	if cfg.CNI.Registry != "" {
		settings.Registry = strings.TrimSuffix(cfg.CNI.Registry, "/") + "/"
	}
	return addon, addOwn(addon, "calico.yaml", settings)
}
