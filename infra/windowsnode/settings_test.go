package windowsnode

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
)

func TestContainerdGetsTheKeysOfItsVersion(t *testing.T) {
	g := NewWithT(t)
	const runtime, cri = "plugins/io.containerd.cri.v1.runtime/cni/", "plugins/io.containerd.grpc.v1.cri/"
	const sandbox = "plugins/io.containerd.cri.v1.images/pinned_images/sandbox"
	for release, want := range map[string]struct {
		version int
		keys    []string
	}{
		"1.7.28": {2, []string{cri + "cni/bin_dir", cri + "cni/conf_dir", cri + "sandbox_image"}},
		"2.0.5":  {3, []string{runtime + "bin_dir", runtime + "conf_dir", sandbox}},
		"2.3.4":  {3, []string{runtime + "bin_dirs", runtime + "conf_dir", sandbox}},
	} {
		cfg := config.Default()
		cfg.Windows.Containerd = release
		settings, err := containerdSettings(cfg)
		g.Expect(err).To(Succeed())
		var file struct{ Version int }
		decoded, err := toml.Decode(settings.Config, &file)
		g.Expect(err).To(Succeed())
		lacks := func(key string) bool { return !decoded.IsDefined(strings.Split(key, "/")...) }
		// containerd refuses a file that has both bin_dir and bin_dirs.
		g.Expect(file.Version).To(Equal(want.version))
		g.Expect(slices.ContainsFunc(want.keys, lacks)).To(BeFalse(), "containerd %s got\n%s\nwant %+v", release, settings.Config, want)
		g.Expect(strings.Count(settings.Config, "bin_dir")).To(Equal(1))
	}
}

func TestKubeletFlagsNeedNoQuotes(t *testing.T) {
	for _, flag := range KubeletFlags("windows-1", netip.MustParseAddr("192.0.2.21")) {
		NewWithT(t).Expect(strings.ContainsAny(flag, ` "'`)).To(BeFalse(), "%s would be split or changed on the service's command line", flag)
	}
}

func TestExistingMachinesMayReachEachOther(t *testing.T) {
	cfg, gateway := config.Default(), netip.MustParseAddr("192.0.2.10")
	cfg.Windows.Machines = []config.Machine{
		{Address: netip.MustParseAddr("192.0.2.21"), Gateway: gateway},
		{Address: netip.MustParseAddr("192.0.2.22"), Gateway: gateway},
		{Address: netip.MustParseAddr("192.0.2.23")},
	}
	got, want := fmt.Sprint(firewallSettings(cfg).Sources[2:]), "[192.0.2.21 192.0.2.10 192.0.2.22 192.0.2.23]"
	NewWithT(t).Expect(got).To(Equal(want), "the firewall lets in %s, want %s", got, want)
}
