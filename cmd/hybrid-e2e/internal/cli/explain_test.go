package cli

import (
	"context"
	"io"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

func TestExplainExitsAsItsFindingsSay(t *testing.T) {
	g := NewWithT(t)
	const failure = "unable to create proxier: source-vip flag not set \x1b]0;title\x07\x08"
	for _, test := range []struct {
		args, in string
		status   int
		out, err string
	}{
		{"-", "all is well", exit.OK, "No findings", ""},
		{"--output json -", "all is well", exit.OK, `"findings": []`, ""},
		{"-", failure, exit.Failure, "source-vip-missing", ""},
		{"-o json -", failure, exit.Failure, `"id": "source-vip-missing"`, ""},
		{"-", `failed to reserve sandbox name "a": name "a" is reserved for "b"`, exit.OK, "warning", ""},
		{"- absent.log", failure, exit.BadUsage, "source-vip-missing", "reading absent.log"},
		{"-", "", exit.BadUsage, "", "it is empty"},
		{"", "", exit.BadUsage, "", "- for standard input"},
		{"--output yaml -", failure, exit.BadUsage, "", "text or json"},
		{"--rules absent.yaml -", failure, exit.BadUsage, "", "absent.yaml"},
	} {
		var out, err strings.Builder
		status := Run(t.Context(), strings.Fields("explain "+test.args), Streams{In: strings.NewReader(test.in), Out: &out, Err: &err})
		holds := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		g.Expect(status).To(Equal(test.status))
		g.Expect(holds(out.String(), test.out)).To(BeTrue(), "explain %s: status %d\n%s\n%s", test.args, status, &out, &err)
		g.Expect(holds(err.String(), test.err)).To(BeTrue(), "explain %s: status %d\n%s\n%s", test.args, status, &out, &err)
		g.Expect(strings.ContainsAny(out.String(), "\x1b\x08")).To(BeFalse(), "explain %s: status %d\n%s\n%s", test.args, status, &out, &err)
	}
}

func TestExplainCanBeInterruptedWhileItWaitsForInput(t *testing.T) {
	in, keyboard := io.Pipe()
	defer keyboard.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(keyboard, "half a paste")
		cancel()
	}()
	NewWithT(t).Expect(Run(ctx, []string{"explain", "-"}, Streams{In: in, Out: io.Discard, Err: io.Discard})).To(Equal(exit.Interrupted))
}

func TestOnlyAClosedPipeInterruptsInSilence(t *testing.T) {
	for cause, want := range map[error]string{syscall.EPIPE: "", context.Canceled: "hybrid-e2e: interrupted\n"} {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(cause)
		var said strings.Builder
		NewWithT(t).Expect(Run(ctx, []string{"check", "--help"}, Streams{Out: io.Discard, Err: &said})).To(Equal(exit.Interrupted))
		NewWithT(t).Expect(said.String()).To(Equal(want))
	}
}
