package config

import (
	// Image digests cannot be parsed unless their hash is linked in.
	_ "crypto/sha256"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/util/version"
)

var (
	// oldestKubernetes is the first release with kubeadm's v1beta4 files, which the join uses.
	oldestKubernetes = version.MajorMinor(1, 31)
	// oldestContainerd is the first release that mounts a HostProcess pod's volumes at their mountPath.
	oldestContainerd = version.MajorMinor(1, 7)
	// oldestCNI has the first release of each CNI that installs on Windows in the way that the add-on does it.
	oldestCNI = map[string]*version.Version{
		Calico:  version.MajorMinor(3, 27),
		Flannel: version.MajorMinor(0, 21),
		Antrea:  version.MajorMinor(2, 0),
	}
)

func (c *Config) validateVersions(p *problems) {
	p.oneOf("windows.version", c.Windows.Version, "2019", "2022", "2025")
	kubernetes := p.release("kubernetes.version", "Kubernetes", c.Kubernetes.Version, oldestKubernetes)
	containerd := p.release("windows.containerd", "containerd", c.Windows.Containerd, oldestContainerd)
	p.release("metallb.version", "MetalLB", c.MetalLB.Version, version.MajorMinor(0, 13))
	p.release("traefik.version", "Traefik", c.Traefik.Version, version.MajorMinor(3, 0))
	p.release("gatewayAPI.version", "the Gateway API", c.GatewayAPI.Version, version.MajorMinor(1, 0))
	if p.oneOf("cni.name", c.CNI.Name, Calico, Flannel, Antrea) && c.CNI.Version != "" {
		p.release("cni.version", c.CNI.Name, c.CNI.Version, oldestCNI[c.CNI.Name])
	}
	if c.Provider == ProviderLab && c.CNI.Name == Antrea {
		p.add("cni.name", "the lab runs only flannel and calico: use the kind, hyperv or azure provider for %s", c.CNI.Name)
	}
	if kubernetes == nil {
		return
	}
	if containerd != nil {
		if needed := containerdNeeded(kubernetes, containerd); needed != "" {
			p.add("windows.containerd", "Kubernetes %s needs containerd %s, not %s", c.Kubernetes.Version, needed, c.Windows.Containerd)
		}
	}
	if tagged := imageRelease(c.Kubernetes.NodeImage); tagged != nil && (tagged.Major() != kubernetes.Major() || tagged.Minor() != kubernetes.Minor()) {
		p.add("kubernetes.nodeImage", "holds Kubernetes v%s, but Windows nodes would get kubernetes.version, %s", tagged, c.Kubernetes.Version)
	}
}

// containerdNeeded follows the support table in containerd's RELEASES.md. It returns "" for a supported mix.
func containerdNeeded(kubernetes, containerd *version.Version) string {
	atLeast := func(release string) bool { return containerd.AtLeast(version.MustParseGeneric(release)) }
	switch {
	case kubernetes.Minor() >= 36 && !atLeast("2.2"):
		return "2.2 or later"
	case kubernetes.Minor() == 35 && !atLeast("2.1.5") && (containerd.Major() != 1 || !atLeast("1.7.28")):
		return "2.1.5 or later, or 1.7.28 or later"
	}
	return ""
}

// imageRelease returns the release in an image's tag, or nil if the tag is not one.
func imageRelease(image string) *version.Version {
	named, _ := reference.ParseNormalizedNamed(image)
	tagged, ok := named.(reference.Tagged)
	if !ok {
		return nil
	}
	release, _ := version.ParseSemantic(tagged.Tag())
	return release
}

func (p *problems) release(key, project, value string, oldest *version.Version) *version.Version {
	release, err := version.ParseSemantic(value)
	if err != nil || !plainURL.MatchString(value) {
		p.add(key, "%q is not a release with three numbers, such as %s.0", value, oldest)
		return nil
	}
	if release.LessThan(oldest) {
		p.add(key, "%s %s is not supported: use %s or later", project, value, oldest)
		return nil
	}
	return release
}
