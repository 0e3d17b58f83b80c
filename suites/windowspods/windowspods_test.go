package windowspods

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestWhatWindowsScriptsReportDecidesThePath(t *testing.T) {
	g := NewWithT(t)
	hostProcess := func(report fixtures.TaskReport) probe.Observation { return judgeHostProcess(report, "backend-1") }
	const connected = `Flags: b0 HAS_IP\nTrusted DC Connection Status Status = 0 0x0 NERR_Success\n`
	for _, test := range []struct {
		judge  func(fixtures.TaskReport) probe.Observation
		report string
		want   result.Outcome
		detail string
	}{
		{hostProcess, `{"onHost":true,"output":"backend-1"}`, result.OK, ""},
		{hostProcess, `{"onHost":true,"output":"backend-2"}`, result.WrongBackend, "backend-2"},
		{hostProcess, `{"onHost":true,"error":"timed out"}`, result.Unreachable, "timed out"},
		{hostProcess, `{"onHost":false,"output":"backend-1"}`, result.NotReady, "HostProcess"},
		{judgeTrust, `{"output":"` + connected + `Trust Verification Status = 0 0x0 NERR_Success"}`, result.OK, ""},
		{judgeTrust, `{"output":"` + connected + `Trust Verification Status = 5 0x5 ERROR_ACCESS_DENIED"}`, result.NotReady, "ACCESS_DENIED"},
		{judgeTrust, `{"output":"Verbindungsstatus Status = 1311 0x51f ERROR_NO_LOGON_SERVERS\r\nDer Befehl wurde ausgef\u00fchrt."}`, result.NotReady, "NO_LOGON_SERVERS"},
		{judgeTrust, `{"output":"I_NetLogonControl failed: Status = 1722 0x6ba RPC_S_SERVER_UNAVAILABLE"}`, result.NotReady, "1722"},
		{judgeTrust, `{"output":"The command completed successfully"}`, result.CouldNotProbe, "no status"},
	} {
		report, err := fixtures.ReadTaskReport("#< CLIXML\r\nreport " + test.report + "\r\n<Objs/>")
		seen := test.judge(report)
		g.Expect(err).NotTo(HaveOccurred(), test.report)
		g.Expect(seen.Outcome).To(Equal(test.want), test.report)
		g.Expect(seen.Detail).To(ContainSubstring(test.detail), test.report)
	}
}
