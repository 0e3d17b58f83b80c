package config

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// newestKubernetesOfCalico is the last minor release that each minor release of Calico 3 is tested on, by the
// requirements page of its documentation.
var newestKubernetesOfCalico = map[uint]uint{27: 29, 28: 30, 29: 32, 30: 35, 31: 35, 32: 36}

// Unsupported names each mix of versions in a completed configuration that its makers do not test. It may still work.
func (c *Config) Unsupported() []string {
	calico, err := version.ParseGeneric(c.CNI.Version)
	if c.CNI.Name != Calico || err != nil {
		return nil
	}
	newest, known := newestKubernetesOfCalico[calico.Minor()]
	if !known {
		return nil
	}
	var mixes []string
	if version.MustParseGeneric(c.Kubernetes.Version).Minor() > newest {
		mixes = append(mixes, fmt.Sprintf("Calico %s is tested up to Kubernetes 1.%d, not on %s", c.CNI.Version, newest, c.Kubernetes.Version))
	}
	if c.Windows.Version == "2025" && c.Windows.Workers > 0 {
		mixes = append(mixes, fmt.Sprintf("Calico %s supports Windows Server 2019 and 2022, not 2025", c.CNI.Version))
	}
	return mixes
}

// CheckShape refuses a cluster that could never start. Complete does not, so that one that was begun can be removed.
func (c *Config) CheckShape() error {
	// Calico's operator wants three Typha pods from five nodes on, each on a Linux node, and otherwise installs nothing.
	const nodesForThreeTyphas, typhas = 5, 3
	p := &problems{source: c.source}
	if linux := 1 + c.Linux.Workers; c.CNI.Name == Calico && linux+c.Windows.Workers >= nodesForThreeTyphas && linux < typhas {
		p.add("linux.workers", "must be at least %d with %d Windows nodes: Calico's operator needs %d Linux nodes for Typha", typhas-1, c.Windows.Workers, typhas)
	}
	return p.err()
}
