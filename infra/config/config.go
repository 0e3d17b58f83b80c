// Package config is the file that describes a cluster to provision: its format, defaults and checks.
package config

import (
	"fmt"
	"net/netip"
)

// FormatVersion is the value of the file's apiVersion key.
const FormatVersion = "hybrid-e2e/v1"

// The providers that a configuration can name.
const (
	ProviderLab    = "lab"
	ProviderKind   = "kind"
	ProviderHyperV = "hyperv"
	ProviderAzure  = "azure"
)

// The CNIs that can be installed.
const (
	Calico  = "calico"
	Flannel = "flannel"
	Antrea  = "antrea"
)

// Config describes a cluster. It holds no secret, only the paths of files that do.
type Config struct {
	APIVersion string `yaml:"apiVersion"`
	// Provider may be left to the command line.
	Provider string `yaml:"provider"`
	// Name tells clusters apart, and begins the name of what is made for one.
	Name       string     `yaml:"name"`
	Kubernetes Kubernetes `yaml:"kubernetes"`
	Linux      Linux      `yaml:"linux"`
	Windows    Windows    `yaml:"windows"`
	Network    Network    `yaml:"network"`
	CNI        CNI        `yaml:"cni"`
	MetalLB    Addon      `yaml:"metallb"`
	Traefik    Addon      `yaml:"traefik"`
	// GatewayAPI is installed only beside the built-in Traefik, from 3.7 on.
	GatewayAPI Addon     `yaml:"gatewayAPI"`
	Images     Images    `yaml:"images"`
	Downloads  Downloads `yaml:"downloads"`
	HyperV     HyperV    `yaml:"hyperv"`
	Azure      Azure     `yaml:"azure"`
	// Run is no part of the cluster, so Marshal leaves it out.
	Run []RunOption `yaml:"run,omitempty"`

	source source
}

// Kubernetes chooses the version of every node.
type Kubernetes struct {
	// Version is a release such as v1.36.1.
	Version string `yaml:"version"`
	// NodeImage is kind's image of that release.
	NodeImage string `yaml:"nodeImage"`
}

// Linux describes the kind nodes. There is always one control plane.
type Linux struct {
	Workers int `yaml:"workers"`
}

// Windows describes the Windows workers.
type Windows struct {
	// Workers is the number of VMs to make. For the kind provider it is the number of Machines.
	Workers int `yaml:"workers"`
	// Version is 2019, 2022 or 2025.
	Version string `yaml:"version"`
	// Containerd is a release such as 2.3.4, with no leading v.
	Containerd string `yaml:"containerd"`
	PauseImage string `yaml:"pauseImage"`
	// Machines exist already, and are joined over SSH by the kind provider.
	Machines []Machine `yaml:"machines"`
}

// Machine is a Windows Server machine with an OpenSSH server.
type Machine struct {
	// Name becomes the node's name.
	Name string `yaml:"name"`
	// Address becomes the node's address.
	Address netip.Addr `yaml:"address"`
	// Gateway is this machine's address as the Windows one sees it. If set, a route to kind's network is added through it.
	Gateway        netip.Addr `yaml:"gateway"`
	Port           int        `yaml:"port"`
	User           string     `yaml:"user"`
	KeyFile        string     `yaml:"keyFile"`
	KnownHostsFile string     `yaml:"knownHostsFile"`
}

// CNI chooses the pod network.
type CNI struct {
	Name    string `yaml:"name"`
	Version string `yaml:"version"`
	// Manifests are local files to use in place of the release's.
	Manifests []string `yaml:"manifests"`
	// Registry replaces the registry of the CNI's images.
	Registry string `yaml:"registry"`
}

// Addon chooses a release of an optional add-on.
type Addon struct {
	Disabled bool   `yaml:"disabled"`
	Version  string `yaml:"version"`
	// Manifests are local files to use in place of the release's.
	Manifests []string `yaml:"manifests"`
}

// Images says where nodes get images.
type Images struct {
	// Mirrors maps a registry, such as docker.io, to the URL of a mirror that containerd tries first.
	Mirrors map[string]string `yaml:"mirrors"`
	// Replace maps the repository of an add-on's image to the whole image to run in its place.
	Replace map[string]string `yaml:"replace"`
	// Load lists images of the Docker engine to copy into the Linux nodes.
	Load []string `yaml:"load"`
	// PrePull lists images to pull on Windows nodes. If empty, they are the ones that the suites run.
	PrePull []string `yaml:"prePull"`
}

// Downloads says where programs and manifests come from.
type Downloads struct {
	// Kubernetes is the base URL of Kubernetes releases.
	Kubernetes string `yaml:"kubernetes"`
	// GitHub is the base URL of release assets, such as containerd's.
	GitHub string `yaml:"github"`
	// GitHubRaw is the base URL of files in repositories.
	GitHubRaw string `yaml:"githubRaw"`
	// Unchecked leaves out the check of the nodes' downloads, for mirrors that only they can reach.
	Unchecked bool `yaml:"unchecked"`
}

// Default returns what an empty file means. Values that follow from others are left for Complete.
func Default() *Config {
	return &Config{
		APIVersion: FormatVersion,
		Name:       "hybrid-e2e",
		Kubernetes: Kubernetes{Version: "v1.36.1"},
		Linux:      Linux{Workers: 2},
		Windows:    Windows{Workers: 2, Version: "2022", Containerd: "2.3.4", PauseImage: "registry.k8s.io/pause:3.10.2"},
		Network: Network{
			Underlay: netip.MustParsePrefix("10.77.0.0/16"),
			Pods:     netip.MustParsePrefix("10.244.0.0/16"),
			Services: netip.MustParsePrefix("10.96.0.0/16"),
		},
		MetalLB: Addon{Version: "v0.16.1"},
		Traefik: Addon{Version: "v3.7.11"},
		// The release that Traefik 3.7 is built with.
		GatewayAPI: Addon{Version: "v1.5.1"},
		Downloads: Downloads{
			Kubernetes: "https://dl.k8s.io",
			GitHub:     "https://github.com",
			GitHubRaw:  "https://raw.githubusercontent.com",
		},
		HyperV: defaultHyperV(),
		Azure:  defaultAzure(),
	}
}

// WindowsName returns the node and computer name of Windows VM i, counted from 0. It fits NetBIOS's 15 characters.
func (c *Config) WindowsName(i int) string { return fmt.Sprintf("windows-%d", i+1) }
