package kind

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
)

// fakePrograms puts shell scripts first on PATH.
func fakePrograms(t *testing.T, scripts map[string]string) {
	t.Helper()
	bin := t.TempDir()
	for name, script := range scripts {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700)).To(Succeed())
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
}

func TestTheCheckListsAllThatThisMachineLacks(t *testing.T) {
	g := NewWithT(t)
	hostname, _ := os.Hostname()
	info := func(fields string) string {
		return `[ "$1" != info ] || echo '{"ServerVersion": "28.1.0", "Name": "` + hostname + `"` + fields + `}'`
	}
	for docker, want := range map[string][]string{
		info(""): nil,
		`echo '{"ID": ""}'; echo Cannot connect to the Docker daemon >&2; exit 1`: {"exit status 1\n    Cannot connect"},
		`echo '{"ServerErrors": ["permission denied"]}'`:                          {"no Docker engine answers: permission denied"},
		info(`, "OperatingSystem": "Docker Desktop"`):                             {"Docker Desktop"},
		info(`, "KernelVersion": "6.6-microsoft-standard-WSL2"`):                  {"WSL 2"},
		info(`, "SecurityOptions": ["name=rootless"]`):                            {"rootless"},
		info(`, "Name": "far-away"`):                                              {"runs on far-away"},
		info(`, "FirewallBackend": {"Driver": "nftables"}`):                       {"DOCKER-USER"},
		info("") + `; [ "$1" = info ] || echo 0123`:                               {"Docker network hybrid-e2e exists", "kind cluster hybrid-e2e exists"},
	} {
		fakePrograms(t, map[string]string{"docker": docker, "iptables": "", "sudo": ""})
		cfg := config.Default()
		cfg.Network.Underlay = netip.MustParsePrefix("198.19.128.0/17")
		cfg, err := cfg.Complete(config.ProviderKind)
		g.Expect(err).NotTo(HaveOccurred())
		got := New(nil)(cfg, ledger.At(t.TempDir())).Check(t.Context())
		g.Expect(slices.EqualFunc(got, want, func(p provision.Problem, want string) bool { return strings.Contains(p.What, want) && p.Fix != "" })).To(BeTrue(), "with a docker that does %s\ngot %q, want %q", docker, got, want)
	}
	problems := checkRangeIsFree(netip.MustParsePrefix("127.0.8.0/24"))
	g.Expect(problems).To(HaveLen(1), "a range of this machine's gave %v", problems)
}
