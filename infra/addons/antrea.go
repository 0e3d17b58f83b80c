package addons

import (
	"fmt"
	"maps"
	"net/netip"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
)

const antreaAgentFile = "antrea-agent.conf"

// antrea turns antrea.yml and antrea-windows-with-ovs.yml into Antrea for both systems.
func antrea(cfg *config.Config, manifest []byte, apiServer netip.AddrPort) (*Addon, error) {
	addon, err := FromManifest("Antrea", manifest)
	if err != nil {
		return nil, err
	}
	addon.moveToRegistry(cfg)
	linux := map[string]any{"serviceCIDR": cfg.Network.Services}
	if cfg.Network.MTU > 0 {
		linux["defaultMTU"] = cfg.Network.MTU
	}
	// With no kube-proxy on Windows, the agent cannot reach the API server through its Service.
	windows := maps.Clone(linux)
	windows["kubeAPIServerOverride"] = "https://" + apiServer.String()

	if err := addon.configureAntreaAgent("antrea-config", linux); err != nil {
		return nil, err
	}
	return addon, addon.configureAntreaAgent("antrea-windows-config", windows)
}

func (a *Addon) configureAntreaAgent(name string, changes map[string]any) error {
	configMap, err := a.need("ConfigMap", name)
	if err != nil {
		return err
	}
	stock, _, _ := unstructured.NestedString(configMap.Object, "data", antreaAgentFile)
	var settings map[string]any
	err = inputlimit.CheckYAML([]byte(stock))
	if err == nil {
		err = yaml.Unmarshal([]byte(stock), &settings)
	}
	if err != nil {
		return fmt.Errorf("reading %s in ConfigMap %s of the manifest of Antrea: %w", antreaAgentFile, name, err)
	}
	merged := map[string]any{}
	maps.Copy(merged, settings)
	maps.Copy(merged, changes)
	text, err := yaml.Marshal(merged)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", antreaAgentFile, err)
	}
	return unstructured.SetNestedField(configMap.Object, string(text), "data", antreaAgentFile)
}
