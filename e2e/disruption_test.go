package e2e

import (
	"context"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestAnOptInAddsItsSpecAndNoOther(t *testing.T) {
	g := NewWithT(t)
	for want, options := range map[result.Check]Options{
		result.CheckDuring:      {Focus: "dns", Skip: "latency", Disruption: Disruption{During: "true"}},
		result.CheckHostProcess: {Workloads: Workloads{HostProcess: true}, Require: []string{"host-process"}},
	} {
		checked, err := options.check()
		added := slices.DeleteFunc(checked.specs, func(spec *engine.Spec) bool { return spec.Profile == engine.Core })
		g.Expect(err).NotTo(HaveOccurred(), "%+v", want)
		g.Expect(added).To(HaveLen(1), "%+v", want)
		g.Expect(added[0].Check).To(Equal(want), "%+v", want)
	}
}

func TestDuringMeasuresLatencyAndCanBeTheOnlyFocus(t *testing.T) {
	g, options := NewWithT(t), Options{Focus: `\[disruption\]`, Disruption: Disruption{During: "true"}}
	checked, err := options.check()
	g.Expect(err).NotTo(HaveOccurred())
	added := slices.DeleteFunc(checked.specs, func(spec *engine.Spec) bool { return spec.Profile == engine.Core })
	g.Expect(added).To(HaveLen(7))
	g.Expect(added[:6]).To(HaveEach(HaveField("Check", result.CheckLatency)))
	options.Focus = "mistyped"
	g.Expect(options.check()).Error().To(MatchError(ContainSubstring("select no spec")))
}

func TestBadOptInsAreRefused(t *testing.T) {
	g := NewWithT(t)
	for want, options := range map[string]Options{
		"blank":              {Disruption: Disruption{During: " "}},
		"--profile extended": {Require: []string{"gateway"}},
		"negative":           {Disruption: Disruption{MaxOutage: -1}},
		"from 1 to 65535":    {Gateway: Gateway{Port: 70000}},
		"GMSACredentialSpec": {Workloads: Workloads{GMSACredentialSpec: `C:\spec.json`}},
	} {
		_, err := options.check()
		g.Expect(err).To(HaveOccurred())
		g.Expect(err.Error()).To(ContainSubstring(want))
	}
}

func TestACommandGetsItsNodeAsDataAndIsShownRedacted(t *testing.T) {
	g := NewWithT(t)
	var shown []string
	err := runCommand(t.Context(), inShell(`echo "$NODE"; echo password=hunter22hunter22 >&2; exit 7`), []string{"NODE=a; exit 0"},
		func(line string) { shown = append(shown, line) })
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("exit status 7: password"))
	g.Expect(shown).To(HaveLen(2))
	g.Expect(shown[0]).To(Equal("| a; exit 0"))
	g.Expect(err.Error()+shown[1]).NotTo(ContainSubstring("hunter22"), "the secret shows in %v or %q", err, shown)
}

func TestACommandsSecretsThatSpanLinesAreRedacted(t *testing.T) {
	g := NewWithT(t)
	const output = "before\n-----BEGIN RSA PRIVATE KEY-----\nhunter22\n-----END RSA PRIVATE KEY-----\n- name: API_TOKEN\n  value: hunter22\nafter"
	var shown string
	err := runCommand(t.Context(), inShell(`echo "$TEXT"`), []string{"TEXT=" + output}, func(line string) { shown += line })
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(shown).NotTo(ContainSubstring("hunter22"))
	g.Expect(shown).To(HavePrefix("| before"))
	g.Expect(shown).To(HaveSuffix("| after"))
}

func TestAnInterruptReachesACommandsChildren(t *testing.T) {
	g := NewWithT(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var shown string
	err := runCommand(ctx, inShell(`sh -c 'trap "echo stopped; exit" TERM; echo started; sleep 20 & wait' && echo went on`), nil, func(line string) {
		shown += line
		interrupt()
	})
	g.Expect(err).To(HaveOccurred())
	g.Expect(shown).To(Equal("| started| stopped"))
}
