package addons

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
)

// Each URL is spelled out, beside the file of its project that decides the name.
func TestDownloadsHaveTheNamesThatTheirReleasesGiveThem(t *testing.T) {
	urls := WindowsDownloads(configure(t, config.Flannel, nil))
	for url, source := range map[string]string{
		"https://github.com/flannel-io/cni-plugin/releases/download/v1.9.1-flannel1/cni-plugin-flannel-windows-amd64-v1.9.1.tgz": "scripts/version.sh and scripts/package.sh",
		"https://github.com/flannel-io/flannel/releases/download/v0.28.9/flanneld.exe":                                           "Makefile",
		"https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-windows-amd64-v1.9.1.tgz":           ".github/workflows/release.yaml",
		"https://dl.k8s.io/v1.36.1/bin/windows/amd64/kube-proxy.exe":                                                             "hack/lib/golang.sh, node_targets",
	} {
		NewWithT(t).Expect(urls).To(ContainElement(url), "see %s", source)
	}
}

// Flannel's main.go has /readyz from v0.28.9 on, and answers /healthz before it has a network.
func TestFlannelOnWindowsIsReadyOnceItHasANetwork(t *testing.T) {
	for release, path := range map[string]string{"v0.28.4": "/healthz", "v0.28.9": "/readyz", "v0.28.11": "/readyz"} {
		addon := render(t, Choose(configure(t, config.Flannel, func(c *config.Config) { c.CNI.Version = release }))[0])
		containers, _, _ := unstructured.NestedSlice(addon.Find("DaemonSet", "kube-flannel-ds-windows").Object, podField("containers")...)
		NewWithT(t).Expect(containers[0]).To(HaveKeyWithValue("readinessProbe", HaveKeyWithValue("httpGet", HaveKeyWithValue("path", path))), release)
	}
}
