package hyperv

import (
	"bytes"
	"context"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/kdomanski/iso9660"
	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

var nameServers = []netip.Addr{netip.MustParseAddr("192.0.2.53"), netip.MustParseAddr("192.0.2.54")}

func TestTheSeedIsWhatNoCloudLooksFor(t *testing.T) {
	g := NewWithT(t)
	p := newPlatform(t)
	seed, err := p.seed(nameServers)
	g.Expect(err).To(Succeed())
	image, err := iso9660.OpenImage(bytes.NewReader(seed))
	g.Expect(err).To(Succeed())
	label, err := image.Label()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(label).To(Equal("CIDATA"))
	root, err := image.RootDir()
	g.Expect(err).To(Succeed())
	children, err := root.GetChildren()
	g.Expect(err).To(Succeed())
	files := map[string]string{}
	for _, child := range children {
		text, err := io.ReadAll(child.Reader())
		g.Expect(err).To(Succeed())
		files[child.Name()] = strings.Join(strings.Fields(string(text)), " ")
	}
	for name, want := range map[string]string{
		"user-data": "#cloud-config ssh_authorized_keys: - ssh-ed25519 ",
		"meta-data": "instance-id: " + p.prefix(),
		"network-config": `macaddress: "02:00:0a:4d:00:0a" set-name: eth0 addresses: [10.77.0.10/24] ` +
			"routes: - to: 0.0.0.0/0 via: 10.77.0.1 nameservers: addresses: - 192.0.2.53 - 192.0.2.54",
	} {
		g.Expect(files[name]).To(ContainSubstring(want), name)
	}
}

func TestTheRouterIsSetUpOnce(t *testing.T) {
	g := NewWithT(t)
	fakes, err := os.ReadFile("testdata/ubuntu.sh")
	g.Expect(err).To(Succeed())
	p := newPlatform(t)
	p.cfg.HyperV.DNS = nameServers
	state, cloudInit, done := t.TempDir(), "1", ""
	p.onLinux = func(ctx context.Context, command remote.Command) error {
		arguments := command.Args[slices.Index(command.Args, routerScript)+1:]
		bash := exec.CommandContext(ctx, "bash", append([]string{"-c", string(fakes) + routerScript}, arguments...)...)
		// With this PATH the script can run no real program.
		bash.Env = []string{"PATH=" + state, "STATE=" + state, "CLOUD_INIT_STATUS=" + cloudInit}
		output, err := bash.CombinedOutput()
		done = string(output)
		return err
	}
	err = p.routerStep().Run(t.Context())
	g.Expect(err).To(HaveOccurred())
	g.Expect(done).To(BeEmpty())

	cloudInit = "2"
	for _, want := range []string{`install dnsmasq-base iptables
add filter FORWARD -i eth0 -o eth0 -j ACCEPT
add nat POSTROUTING -s 10.77.0.0/24 ! -d 10.77.0.0/16 -o eth0 -j MASQUERADE
start dnsmasq --conf-file=/dev/null --port=0 --interface=eth0 --dhcp-authoritative --dhcp-range=10.77.0.0,static,255.255.255.0,infinite ` +
		`--dhcp-option=option:router,10.77.0.10 --dhcp-option=option:dns-server,192.0.2.53,192.0.2.54 ` +
		`--dhcp-host=02:00:0a:4d:00:15,10.77.0.21 --dhcp-host=02:00:0a:4d:00:16,10.77.0.22
`, ""} {
		g.Expect(p.routerStep().Run(t.Context())).To(Succeed())
		g.Expect(done).To(BeComparableTo(want))
	}
}
