package config

import (
	"testing"

	"github.com/onsi/gomega"
)

// tigera/operator v1.42.3: pkg/common/autoscale.go, and the count of Linux nodes in core_controller.go.
func TestCalicoNeedsALinuxNodeForEachTypha(t *testing.T) {
	for text, fits := range map[string]bool{
		"linux: {workers: 1}\nwindows: {workers: 2}":                       true,
		"linux: {workers: 1}\nwindows: {workers: 3}":                       false,
		"linux: {workers: 2}\nwindows: {workers: 50}":                      true,
		"linux: {workers: 1}\nwindows: {workers: 3}\ncni: {name: flannel}": true,
	} {
		gomega.NewWithT(t).Expect(mustComplete(t, ProviderAzure, header+text).CheckShape() == nil).To(gomega.Equal(fits), text)
	}
}

// tigera/docs: the requirements for Kubernetes, and those for Windows.
func TestMixesThatCalicoDoesNotSupportAreNamed(t *testing.T) {
	for text, want := range map[string][]string{
		"":                           nil,
		"cni: {version: v3.31.0}":    {"Calico v3.31.0 is tested up to Kubernetes 1.35, not on v1.36.1"},
		"windows: {version: '2025'}": {"Calico v3.32.1 supports Windows Server 2019 and 2022, not 2025"},
		"windows: {version: '2025'}\ncni: {name: flannel}": nil,
	} {
		gomega.NewWithT(t).Expect(mustComplete(t, ProviderAzure, header+text).Unsupported()).To(gomega.Equal(want), text)
	}
}
