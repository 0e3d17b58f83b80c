package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// nodeImages pins the images whose digests kind's releases state.
var nodeImages = map[string]string{
	"v1.35.0": "kindest/node:v1.35.0@sha256:452d707d4862f52530247495d180205e029056831160e22870e37e3f6c1ac31f",
	"v1.36.1": "kindest/node:v1.36.1@sha256:3489c7674813ba5d8b1a9977baea8a6e553784dab7b84759d1014dbd78f7ebd5",
	"v1.37.0": "kindest/node:v1.37.0@sha256:a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5",
}

var defaultCNIVersions = map[string]string{Calico: "v3.32.1", Flannel: "v0.28.9", Antrea: "v2.7.0"}

// Complete returns a copy for the provider, with the values that follow from others filled in, or all that is wrong with it.
// An empty provider means the one that the configuration names.
func (c *Config) Complete(provider string) (*Config, error) {
	full := c.clone()
	p := &problems{source: full.source}
	if provider != "" && c.Provider != "" && provider != c.Provider {
		p.add("provider", "the file is for %s, but %s was asked for", c.Provider, provider)
		return nil, p.err()
	}
	full.Provider = cmp.Or(provider, c.Provider)
	full.fillIn()
	full.validate(p)
	if err := p.err(); err != nil {
		return nil, err
	}
	return full, nil
}

func (c *Config) clone() *Config {
	copied := *c
	copied.Windows.Machines = slices.Clone(c.Windows.Machines)
	copied.CNI.Manifests = slices.Clone(c.CNI.Manifests)
	copied.MetalLB.Manifests = slices.Clone(c.MetalLB.Manifests)
	copied.Traefik.Manifests = slices.Clone(c.Traefik.Manifests)
	copied.GatewayAPI.Manifests = slices.Clone(c.GatewayAPI.Manifests)
	copied.source.lines = maps.Clone(c.source.lines)
	copied.source.overridden = maps.Clone(c.source.overridden)
	return &copied
}

func defaultCNI(provider string) string {
	if provider == ProviderLab {
		return Flannel
	}
	return Calico
}

func (c *Config) fillIn() {
	c.CNI.Name = cmp.Or(c.CNI.Name, defaultCNI(c.Provider))
	// The lab has versions of its own.
	if c.Provider != ProviderLab {
		c.CNI.Version = cmp.Or(c.CNI.Version, defaultCNIVersions[c.CNI.Name])
	}
	for _, version := range []*string{&c.Kubernetes.Version, &c.CNI.Version, &c.MetalLB.Version, &c.Traefik.Version, &c.GatewayAPI.Version} {
		if *version != "" && !strings.HasPrefix(*version, "v") {
			*version = "v" + *version
		}
	}
	c.Windows.Containerd = strings.TrimPrefix(c.Windows.Containerd, "v")
	c.Windows.Version = strings.TrimPrefix(c.Windows.Version, "ltsc")
	c.Kubernetes.NodeImage = cmp.Or(c.Kubernetes.NodeImage, nodeImages[c.Kubernetes.Version], "kindest/node:"+c.Kubernetes.Version)
	for _, base := range []*string{&c.Downloads.Kubernetes, &c.Downloads.GitHub, &c.Downloads.GitHubRaw} {
		*base = strings.TrimRight(*base, "/")
	}
	c.Network.complete(c.Provider)

	if c.Provider == ProviderKind && !c.source.has("windows.workers") && !c.source.overridden["windows.workers"] {
		c.Windows.Workers = len(c.Windows.Machines)
	}
	for i := range c.Windows.Machines {
		machine := &c.Windows.Machines[i]
		machine.Port = cmp.Or(machine.Port, 22)
		machine.User = cmp.Or(machine.User, "Administrator")
		machine.KeyFile = c.source.resolve(machine.KeyFile)
		machine.KnownHostsFile = c.source.resolve(cmp.Or(machine.KnownHostsFile, "~/.ssh/known_hosts"))
	}
	for _, paths := range [][]string{c.CNI.Manifests, c.MetalLB.Manifests, c.Traefik.Manifests, c.GatewayAPI.Manifests} {
		for i := range paths {
			paths[i] = c.source.resolve(paths[i])
		}
	}
	c.HyperV.complete(c)
	c.Azure.complete(c)
}
