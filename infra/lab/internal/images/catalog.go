// Package images assembles the lab's images and serves them under their real names.
//
// An image holds busybox, and links to its program in layout.ProgramsMount, which the lab's runtime mounts in every
// container. So a pull moves a few megabytes, and all nodes share one copy of each program in memory.
package images

import (
	_ "embed"
	"fmt"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
)

// The images that the lab's own manifests name.
const (
	Pause            = "registry.k8s.io/pause:3.10"
	Agnhost          = "registry.k8s.io/e2e-test-images/agnhost:2.66.1"
	CoreDNS          = "registry.k8s.io/coredns/coredns:v" + programs.CoreDNSVersion
	KubeProxy        = "registry.k8s.io/kube-proxy:v" + programs.KubernetesVersion
	KubeProxyWindows = "docker.io/sigwindowstools/kube-proxy:v" + programs.KubernetesVersion + "-flannel-hostprocess"
	FlannelCNIPlugin = "ghcr.io/flannel-io/flannel-cni-plugin:lab"
	MetalLBSpeaker   = "quay.io/metallb/speaker:" + programs.MetalLBVersion
	MetalLBControl   = "quay.io/metallb/controller:" + programs.MetalLBVersion
	// CalicoWindows has only a shell, for the faults that imitate Calico on Flannel.
	CalicoWindows = "docker.io/sigwindowstools/calico-node:v3.26.1-hostprocess"
)

// Flannel names the image of that version for Linux.
func Flannel(version string) string { return "ghcr.io/flannel-io/flannel:" + version }

// FlannelWindows names the image of that version for Windows.
func FlannelWindows(version string) string {
	return "docker.io/sigwindowstools/flannel:" + version + "-hostprocess"
}

var (
	//go:embed files/flannel-cni.sh
	flannelCNI string
	//go:embed files/install-conf.sh
	installConf string
	//go:embed files/powershell.sh
	powershell string
)

// recipe describes one variant of an image.
type recipe struct {
	name string
	// runsOn says which nodes the variant is for.
	runsOn          func(layout.Node) bool
	entrypoint, cmd []string
	user            string
	// programs maps paths in the image to the lab's programs, and files maps them to their text.
	programs, files map[string]string
	// nft and felix add those layers of this machine's programs.
	nft, felix bool
}

func anyNode(layout.Node) bool          { return true }
func linuxNode(node layout.Node) bool   { return node.Release == nil }
func windowsNode(node layout.Node) bool { return node.Release != nil }

// compatibleWith is containerd's rule: before Server 2022 builds must be equal, and since then a host runs older images too.
func compatibleWith(image layout.Release) func(layout.Node) bool {
	const server2022 = 20348
	return func(node layout.Node) bool {
		host := node.Release
		return host != nil && (host.Build == image.Build || server2022 <= image.Build && image.Build < host.Build)
	}
}

func service(name string, runsOn func(layout.Node) bool, path, program string) recipe {
	return recipe{name: name, runsOn: runsOn, entrypoint: []string{path}, programs: map[string]string{path: program}}
}

func flannelImages(version, program string) []recipe {
	linux := service(Flannel(version), linuxNode, "/opt/bin/flanneld", program)
	linux.nft, linux.files = true, map[string]string{"/opt/bin/install-conf": installConf, "/flannel": flannelCNI}
	windows := linux
	windows.name, windows.runsOn = FlannelWindows(version), windowsNode
	return []recipe{linux, windows}
}

func catalog(shape layout.Shape) []recipe {
	agnhost := service(Agnhost, linuxNode, "/agnhost", "agnhost")
	agnhost.cmd = []string{"pause"}
	// A Linux kubelet ignores runAsUserName, and under runAsNonRoot demands a number.
	agnhostWindows := agnhost
	agnhostWindows.runsOn, agnhostWindows.user = windowsNode, "1000"

	kubeProxy := service(KubeProxy, linuxNode, "/usr/local/bin/kube-proxy", "kube-proxy")
	kubeProxy.nft = true
	kubeProxyWindows := kubeProxy
	kubeProxyWindows.name, kubeProxyWindows.runsOn = KubeProxyWindows, windowsNode

	// This one runs once an agent has been copied among the lab's programs.
	agent := service("hybrid-e2e.test/agent:lab", anyNode, "/hybrid-e2e-agent", "hybrid-e2e-agent")
	agent.user = agnhostWindows.user

	recipes := []recipe{
		agent, agnhost, agnhostWindows, kubeProxy, kubeProxyWindows,
		{name: Pause, runsOn: anyNode, entrypoint: []string{"/bin/sleep", "2147483647"}, user: "65535:65535"},
		{name: FlannelCNIPlugin, runsOn: linuxNode, files: map[string]string{"/flannel": flannelCNI}},
		{name: CalicoWindows, runsOn: windowsNode, entrypoint: []string{"/bin/sleep", "2147483647"}},
		service(CoreDNS, linuxNode, "/coredns", "coredns"),
		service(MetalLBSpeaker, linuxNode, "/speaker", "speaker"),
		service(MetalLBControl, linuxNode, "/controller", "controller"),
		service("docker.io/library/traefik:v"+programs.TraefikVersion, linuxNode, "/usr/local/bin/traefik", "traefik"),
	}
	if shape.HasCalico() {
		recipes = append(recipes, calicoImages()...)
	} else {
		recipes = append(recipes, flannelImages(shape.FlannelVersion, "flanneld")...)
	}
	for _, version := range programs.FlannelUpgrades(shape) {
		recipes = append(recipes, flannelImages(version, "flanneld-"+version)...)
	}
	for _, release := range layout.Releases {
		recipes = append(recipes, recipe{
			name:       fmt.Sprintf("mcr.microsoft.com/windows/servercore/iis:windowsservercore-ltsc%d", release.Year),
			runsOn:     compatibleWith(release),
			entrypoint: []string{"powershell", "-Command", "Start-Service W3SVC; while ($true) { Start-Sleep -Seconds 3600 }"},
			files: map[string]string{
				"/usr/local/bin/powershell":     powershell,
				"/usr/local/bin/powershell.exe": powershell,
				"/inetpub/wwwroot/iisstart.htm": "<title>IIS Windows Server (stand-in)</title>\n",
			},
		})
	}
	return recipes
}
