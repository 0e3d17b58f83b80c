package textrules

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	sandbox        = `Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox "%08x": plugin type="calico" failed (add): `
	strictAffinity = "global strict affinity should not be false for Windows node"
)

func TestRepeatsFold(t *testing.T) {
	var log strings.Builder
	for i := range 50 {
		fmt.Fprintf(&log, sandbox+strictAffinity+"\n", i*7919)
		fmt.Fprintf(&log, sandbox+"no sprocket for 10.0.0.%d\n", i*7919, i)
		fmt.Fprintf(&log, sandbox+"widget missing\n", i*7919)
	}
	fmt.Fprintf(&log, "Warning  FailedCreatePodSandBox  63s (x103 over 24m)  kubelet  "+sandbox+strictAffinity, 1)
	var got []string
	for _, finding := range scan(t, Builtin(), log.String()) {
		got = append(got, fmt.Sprint(finding.ID, " ", finding.Count, " ", finding.Evidence[0].Source, " ", len(finding.Evidence)))
	}
	want := []string{"calico-strict-affinity 153 paste:1 1", "unrecognised-error 50 paste:2 1", "unrecognised-error 50 paste:3 1"}
	NewWithT(t).Expect(got).To(HaveExactElements(want))
}

func TestManyUnknownErrorsAreAllCounted(t *testing.T) {
	g := NewWithT(t)
	var log strings.Builder
	for i := range 100 {
		fmt.Fprintf(&log, sandbox+"%s\n", i, strings.Repeat("z", i+1))
	}
	findings, total := scan(t, Builtin(), log.String()), 0
	for _, finding := range findings {
		total += finding.Count
	}
	g.Expect(findings).To(HaveLen(mostUnrecognised + 1))
	g.Expect(total).To(Equal(100))
}

func TestMessagesNameTheirNodes(t *testing.T) {
	g := NewWithT(t)
	scanner := Builtin().NewScanner()
	scanner.Message(Origin{Source: "event b", Node: "win-2", Count: 5}, strictAffinity)
	scanner.Message(Origin{Source: "event a", Node: "win-1"}, strictAffinity)
	findings := scanner.Findings()
	g.Expect(findings).To(HaveLen(1))
	g.Expect(findings[0].Nodes).To(HaveExactElements([]string{"win-1", "win-2"}))
	g.Expect(findings[0].Count).To(Equal(6))
	g.Expect(findings[0].Confidence).To(Equal(result.Confirmed))
}

func TestAnErrorThatPassedIsNoFinding(t *testing.T) {
	const notReady = `E0101 00:00:01.0 1 kubelet.go:1] "Container runtime network not ready" networkReady="NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized"` + "\n"
	const ready = `I0101 00:00:02.0 1 kubelet_node_status.go:1] "Fast updating node status as it just became ready"` + "\n"
	got := ids(scan(t, Builtin(), notReady+notReady+ready))
	NewWithT(t).Expect(got).To(BeEmpty(), "a node that became ready: %v", got)
	NewWithT(t).Expect(scan(t, Builtin(), notReady+ready+notReady)).To(HaveExactElements(And(
		HaveField("Count", 1), HaveField("Evidence", HaveExactElements(HaveField("Source", "paste:3"))))))
}

func TestHarmlessLinesAreNoFinding(t *testing.T) {
	g := NewWithT(t)
	for _, line := range []string{
		`W0828 15:41:50.1 7176 server.go:629] Kubelet needs to run as uid 0. It is being run as -1`,
		`E0828 15:41:50.2 7176 aws_credentials.go:77] while getting AWS credentials NoCredentialProviders: no valid providers in chain. Deprecated.`,
		`E0828 15:41:50.3 7176 processstarttime.go:41] Could not get process start time, could not read /proc: CreateFile /proc: The system cannot find the file specified.`,
		`W0828 15:41:50.4 7176 docker_sandbox.go:700] ResolvConfPath is empty.`,
		`Flag --resolv-conf has been deprecated, This parameter should be set via the config file`,
		`I1008 10:46:57.507782 8008 main.go:531] Using interface with name Ethernet0 2 and address 192.0.2.20`,
		`level=error msg="failed to load cni during init" error="cni config load failed: no network config found in /etc/cni/net.d: cni plugin not initialized"`,
		`{"level":"warn","msg":"apply request took too long","error":"context deadline exceeded"}`,
		`Health : @{LastErrorCode=0; LastUpdateTime=132151350278051774}`,
		`Failed to create pod sandbox: rpc error: code = Canceled desc = context canceled`,
		`My pods show FailedCreatePodSandBox and "Failed to pull image" now and then; it is no general failure.`,
		`the network interface was not found, and the network namespace not found either`,
	} {
		got := ids(scan(t, Builtin(), line))
		g.Expect(got).To(BeEmpty(), line)
		g.Expect(Builtin().Match(line).IsError()).To(BeFalse(), "%s\ngives %v", line, got)
	}
}

func TestOnlyErrorsThatCannotClearArePermanent(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]bool{
		strictAffinity: true,
		"no match for platform in manifest: not found":                     true,
		"open /run/flannel/subnet.env: no such file or directory":          false,
		"failed to do request: Head \"https://r\": dial tcp: i/o timeout":  false,
		"Network flannel.4096 not found":                                   false,
		"Failed to create pod sandbox: something that nobody has yet seen": false,
	} {
		match := Builtin().Match(text)
		g.Expect(match.Permanent).To(Equal(want), "%s: got %+v", text, match)
		g.Expect(match.IsError()).To(BeTrue(), "%s: got %+v", text, match)
	}
}

func TestEvidenceIsUnwrappedRedactedAndShort(t *testing.T) {
	g := NewWithT(t)
	text := fmt.Sprintf(sandbox, 1) + "dial https://bob:hunter2hunter2@192.0.2.1/ with token=0123456789012345678901234567890123456789: " + strictAffinity
	want := strings.NewReplacer("hunter2hunter2", "[redacted]", "0123456789012345678901234567890123456789:", "[redacted]").Replace(text)
	for _, saved := range []string{text, wrapMidWord(text, 80), wrapMidWord(text, 57), wrapAtSpaces(text, 72)} {
		g.Expect(scan(t, Builtin(), saved)[0].Evidence[0].Text).To(Equal(want), saved)
	}
	filler := strings.Repeat("filler ", longestLine/7)
	for _, before := range []string{filler[:longestLine-20], filler + filler} {
		findings := scan(t, Builtin(), before+strictAffinity+filler)
		g.Expect(findings).To(HaveLen(1))
		g.Expect(len(findings[0].Evidence[0].Text)).To(BeNumerically("<=", 2000))
		g.Expect(findings[0].Evidence[0].Text).To(ContainSubstring(strictAffinity))
	}
}

func TestAThreadInOneJSONStringIsReadByItsLines(t *testing.T) {
	body := strings.Repeat(`Some prose.\r\n`, 100) + strictAffinity + `\r\n\r\nsource-vip flag not set\r\n`
	got := ids(scan(t, Builtin(), `{"body":"`+body+`"}`))
	NewWithT(t).Expect(got).To(HaveLen(2))
}

func TestAFailedReadKeepsWhatWasRead(t *testing.T) {
	g := NewWithT(t)
	scanner := Builtin().NewScanner()
	err := scanner.Stream(Origin{}, io.MultiReader(iotest.OneByteReader(strings.NewReader("a\n"+strictAffinity)), iotest.ErrReader(io.ErrUnexpectedEOF)))
	g.Expect(err).To(HaveOccurred())
	g.Expect(scanner.Findings()).To(HaveLen(1))
}

func FuzzStream(f *testing.F) {
	for _, sample := range samples(f)[:20] {
		f.Add(wrapMidWord(sample.Text, 60))
	}
	f.Fuzz(func(t *testing.T, text string) {
		Builtin().Match(text)
		NewWithT(t).Expect(ids(scan(t, Builtin(), text+"\n\n"+strictAffinity))).To(ContainElement("calico-strict-affinity"), text)
	})
}

func TestMessyPastes(t *testing.T) {
	event := fmt.Sprintf("  Warning  FailedCreatePodSandBox  14m  kubelet  "+sandbox+strictAffinity, 1)
	for text, want := range map[string]string{
		"It says `" + strictAffinity + "`, then **Unsupported CNI: canal**. Help?":                                                                     "calico-strict-affinity rke2-cni-mismatch",
		strings.Replace(fmt.Sprintf(sandbox, 1), "Unknown ", "Unknown\n", 1) + strictAffinity:                                                          "calico-strict-affinity",
		strings.ReplaceAll(wrapMidWord(event, 120), "\n", "\n\n"):                                                                                      "calico-strict-affinity",
		"Invoke-HnsRequest: C:\\k\\hns.psm1:233\nLine |\n     | @{Error=Un adaptateur est introuvable. ; ErrorCode=2151350278;\n     | Success=False}": "flannel-adapter-not-found",
		"cni.go:364] Error adding default_web/0123 to network flannel/vxlan0: something odd":                                                           Unrecognised,
	} {
		NewWithT(t).Expect(strings.Join(ids(scan(t, Builtin(), text)), " ")).To(Equal(want), text)
	}
}
