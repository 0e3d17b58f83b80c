//go:build lab && full

package lab_test

import (
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netns"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/apiproxy"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// The harness runs in a network with nothing but loopback, where the kernel counts each packet meant for anywhere else.
func TestEntryTheHarnessSendsNothingToALabAddress(t *testing.T) {
	lab, g, reports := labtest.Shared(t), NewWithT(t), t.TempDir()
	kubeconfig := lab.Kubeconfig(t)
	// The thread is never unlocked, so it ends with the test, and its network with it.
	runtime.LockOSThread()
	empty, err := netns.New()
	g.Expect(err).NotTo(HaveOccurred(), "this test needs root")
	defer empty.Close()
	g.Expect(netlink.LinkSetUp(&netlink.Device{LinkAttrs: netlink.LinkAttrs{Name: "lo"}})).To(Succeed())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	proxy := apiproxy.Start(t, kubeconfig, listener, nil)

	output := lab.Try(t, "run", "--kubeconfig", proxy.Kubeconfig, "--report-dir", reports, "--strict")
	g.Expect(output.Status).To(BeZero(), output.String)
	g.Expect(labtest.ReadReport(t, reports).Verdict).To(Equal(result.VerdictPass))
	g.Expect(unroutedPackets(t)).To(Equal("0"))

	_, err = net.Dial("udp", "198.18.0.101:9")
	g.Expect(err).To(HaveOccurred())
	g.Expect(unroutedPackets(t)).To(Equal("1"), "the counter does count")
}

func unroutedPackets(t *testing.T) string {
	counters, err := os.ReadFile("/proc/thread-self/net/snmp")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	lines := strings.Split(string(counters), "\n")
	return strings.Fields(lines[1])[slices.Index(strings.Fields(lines[0]), "OutNoRoutes")]
}
