package addons

import (
	"encoding/json"
	"fmt"
	"net/netip"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Windows accepts only this port, and no VNI below this one. Linux defaults to neither.
const (
	flannelVNI  = 4096
	flannelPort = 4789
)

const (
	flannelConfigMap = "kube-flannel-cfg"
	vxlanOverhead    = 50
)

// FlannelOptions are Flannel's settings.
type FlannelOptions struct {
	Pods netip.Prefix
	// MTU is that of Linux pods. If 0, it follows from the node's interface.
	MTU int
	// NFTables makes Flannel write its rules with nft, for nodes that lack iptables.
	NFTables bool
}

type flannelBackend struct {
	Type string
	VNI  int
	Port int
	MTU  int `json:",omitempty"`
}

// Flannel turns upstream's kube-flannel.yml into Flannel for the Linux nodes, with a VXLAN that Windows can join.
func Flannel(manifest []byte, options FlannelOptions) (*Addon, error) {
	addon, err := FromManifest("Flannel", manifest)
	if err != nil {
		return nil, err
	}
	configMap, err := addon.need("ConfigMap", flannelConfigMap)
	if err != nil {
		return nil, err
	}
	stock, _, _ := unstructured.NestedString(configMap.Object, "data", "net-conf.json")
	netConf, err := flannelNetConf(stock, options)
	if err != nil {
		return nil, fmt.Errorf("reading net-conf.json in ConfigMap %s of the manifest of Flannel: %w", flannelConfigMap, err)
	}
	return addon, unstructured.SetNestedField(configMap.Object, netConf, "data", "net-conf.json")
}

// flannelNetConf replaces the whole backend, since Windows also refuses DirectRouting and GBP. Other keys stay.
func flannelNetConf(stock string, options FlannelOptions) (string, error) {
	settings := map[string]any{}
	if err := json.Unmarshal([]byte(stock), &settings); err != nil {
		return "", err
	}
	if settings == nil {
		settings = map[string]any{}
	}
	backend := flannelBackend{Type: "vxlan", VNI: flannelVNI, Port: flannelPort}
	if options.MTU > 0 {
		backend.MTU = options.MTU + vxlanOverhead
	}
	settings["Network"], settings["Backend"] = options.Pods, backend
	if options.NFTables {
		settings["EnableNFTables"] = true
	}
	text, err := json.MarshalIndent(settings, "", "  ")
	return string(text) + "\n", err
}
