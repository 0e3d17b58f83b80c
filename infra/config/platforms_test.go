package config

import (
	"testing"

	"github.com/onsi/gomega"
)

func TestPlatformSettingsAreRefusedWithTheirLine(t *testing.T) {
	g := gomega.NewWithT(t)
	for _, c := range []struct{ provider, setting, want string }{
		{"hyperv", `windowsImage: 'C:\server.iso'`, "windowsImage: \"C:\\\\server.iso\" is not a .vhdx file"},
		{"hyperv", `windowsImage: "C:\new.vhdx"`, "'single quotes'"},
		{"hyperv", `directory: 'D:\VMs [old]'`, "do not take literally"},
		{"hyperv", `linuxImage: ftp://images.test/ubuntu.img`, "http or https"},
		{"hyperv", `linuxImageSHA256: abc`, "64 hexadecimal digits"},
		{"hyperv", `dns: [127.0.0.53]`, "not an IPv4 address that a VM can reach"},
		{"hyperv", `linux: {memoryGiB: 8192}`, "linux.memoryGiB: 8192 is not between"},
		{"azure", `subscription: Pay-As-You-Go`, "must be an id"},
		{"azure", `location: west/us`, "not a region"},
		{"azure", `resourceGroup: a/b`, "at most 90 letters"},
		{"azure", `lifetime: 5m`, "not between 1h and 720h"},
		{"azure", `allowSSHFrom: 0.0.0.0/0`, "no wider than a /24"},
		{"azure", `allowSSHFrom: 203.0.113.7/24`, "did you mean 203.0.113.0/24?"},
		{"azure", `linux: {size: large}`, "not a VM size"},
		{"azure", `windows: {image: Win2022Datacenter}`, "publisher:offer:sku:version"},
		{"azure", `windows: {diskGiB: 64}`, "64 is not between 127"},
	} {
		parsed, err := parse("c.yaml", []byte("apiVersion: "+FormatVersion+"\n"+c.provider+":\n  "+c.setting+"\n"))
		if err == nil {
			_, err = parsed.Complete(c.provider)
		}
		g.Expect(err).To(gomega.HaveOccurred(), c.setting)
		g.Expect(err.Error()).To(gomega.ContainSubstring("c.yaml:3: "), c.setting)
		g.Expect(err.Error()).To(gomega.ContainSubstring(c.want), c.setting)
	}
}

func TestAzureFillsInFromTheEnvironmentAndTheWindowsVersion(t *testing.T) {
	g := gomega.NewWithT(t)
	t.Setenv("AZURE_SUBSCRIPTION_ID", "0000000A-0000-0000-0000-000000000001\r")
	t.Setenv("AZURE_LOCATION", "North Europe")
	c := Default()
	c.Windows.Version = "2025"
	c, err := c.Complete(ProviderAzure)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	a := c.Azure
	g.Expect(a.Subscription).To(gomega.Equal("0000000a-0000-0000-0000-000000000001"))
	g.Expect(a.Location).To(gomega.Equal("northeurope"))
	g.Expect(a.Windows.Image).To(gomega.ContainSubstring(":2025-"))
}
