package diagnose

import (
	"cmp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
)

// antreaTransport is how an agent carries pod traffic, with Antrea's defaults filled in.
type antreaTransport struct {
	Mode       string `yaml:"trafficEncapMode"`
	Tunnel     string `yaml:"tunnelType"`
	Port       int    `yaml:"tunnelPort"`
	Encryption string `yaml:"trafficEncryptionMode"`

	config *corev1.ConfigMap
}

// antreaTransport reads the ConfigMap of that name. Older manifests add a hash to the name.
func (v *view) antreaTransport(name string) *antreaTransport {
	for i := range v.ConfigMaps {
		t := antreaTransport{config: &v.ConfigMaps[i]}
		text, present := t.config.Data["antrea-agent.conf"]
		if !present || !strings.HasPrefix(t.config.Name, name) || inputlimit.CheckYAML([]byte(text)) != nil || yaml.Unmarshal([]byte(text), &t) != nil {
			continue
		}
		t.Mode, t.Tunnel, t.Encryption = strings.ToLower(cmp.Or(t.Mode, "encap")), cmp.Or(t.Tunnel, "geneve"), strings.ToLower(cmp.Or(t.Encryption, "none"))
		t.Port = cmp.Or(t.Port, map[string]int{"geneve": 6081, "vxlan": windowsVXLANPort}[t.Tunnel])
		return &t
	}
	return nil
}

func (t *antreaTransport) String() string {
	if t.Mode == "noencap" {
		return "trafficEncapMode: " + t.Mode
	}
	return "trafficEncapMode: " + t.Mode + ", tunnelType: " + t.Tunnel + ", tunnelPort: " + strconv.Itoa(t.Port)
}

func antreaSettings(d *diagnosis) {
	linux, windows := d.antreaTransport("antrea-config"), d.antreaTransport("antrea-windows-config")
	for _, t := range []*antreaTransport{linux, windows} {
		if t != nil && (t.Tunnel == "gre" || t.Mode == "networkpolicyonly" || t.Encryption != "none") {
			d.reportForWindows("antrea-unsupported-on-windows").quote(configSource(t.config), "%s, trafficEncryptionMode: %s", t, t.Encryption)
		}
	}
	if linux != nil && windows != nil && linux.String() != windows.String() {
		d.reportForWindows("antrea-config-mismatch").quote(configSource(linux.config), "%s", linux).quote(configSource(windows.config), "%s", windows)
	}
}

func antreaAgentConditions(d *diagnosis) {
	type status struct {
		AgentConditions []struct{ Type, Status, Message string }
	}
	for _, agent := range d.custom(antreaAgents) {
		for _, condition := range decode[status](agent.Status).AgentConditions {
			if condition.Status == string(corev1.ConditionFalse) {
				d.report("antrea-agent-unhealthy").on(agent.Name).quote(agent.source(), "%s is false %s", condition.Type, condition.Message)
			}
		}
	}
}
