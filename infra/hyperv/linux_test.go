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

	"github.com/google/go-cmp/cmp"
	"github.com/kdomanski/iso9660"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
)

var nameServers = []netip.Addr{netip.MustParseAddr("192.0.2.53"), netip.MustParseAddr("192.0.2.54")}

func TestTheSeedIsWhatNoCloudLooksFor(t *testing.T) {
	p := newPlatform(t)
	seed, err := p.seed(nameServers)
	require.OK(t, err)
	image, err := iso9660.OpenImage(bytes.NewReader(seed))
	require.OK(t, err)
	if label, err := image.Label(); err != nil || label != "CIDATA" {
		t.Errorf("the label is %q: %v", label, err)
	}
	root, err := image.RootDir()
	require.OK(t, err)
	children, err := root.GetChildren()
	require.OK(t, err)
	files := map[string]string{}
	for _, child := range children {
		text, err := io.ReadAll(child.Reader())
		require.OK(t, err)
		files[child.Name()] = strings.Join(strings.Fields(string(text)), " ")
	}
	for name, want := range map[string]string{
		"user-data": "#cloud-config ssh_authorized_keys: - ssh-ed25519 ",
		"meta-data": "instance-id: " + p.prefix(),
		"network-config": `macaddress: "02:00:0a:4d:00:0a" set-name: eth0 addresses: [10.77.0.10/24] ` +
			"routes: - to: 0.0.0.0/0 via: 10.77.0.1 nameservers: addresses: - 192.0.2.53 - 192.0.2.54",
	} {
		if !strings.Contains(files[name], want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}

func TestTheRouterIsSetUpOnce(t *testing.T) {
	fakes, err := os.ReadFile("testdata/ubuntu.sh")
	require.OK(t, err)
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
	if err := p.routerStep().Run(t.Context()); err == nil || done != "" {
		t.Errorf("after cloud-init failed, got %v and %q", err, done)
	}

	cloudInit = "2"
	for _, want := range []string{`install dnsmasq-base iptables
add filter FORWARD -i eth0 -o eth0 -j ACCEPT
add nat POSTROUTING -s 10.77.0.0/24 ! -d 10.77.0.0/16 -o eth0 -j MASQUERADE
start dnsmasq --conf-file=/dev/null --port=0 --interface=eth0 --dhcp-authoritative --dhcp-range=10.77.0.0,static,255.255.255.0,infinite ` +
		`--dhcp-option=option:router,10.77.0.10 --dhcp-option=option:dns-server,192.0.2.53,192.0.2.54 ` +
		`--dhcp-host=02:00:0a:4d:00:15,10.77.0.21 --dhcp-host=02:00:0a:4d:00:16,10.77.0.22
`, ""} {
		require.OK(t, p.routerStep().Run(t.Context()))
		if diff := cmp.Diff(want, done); diff != "" {
			t.Errorf("the script's work differs (-want +got):\n%s", diff)
		}
	}
}
