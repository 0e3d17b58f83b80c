package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestAnOptInAddsItsSpecAndNoOther(t *testing.T) {
	for want, options := range map[result.Check]Options{
		result.CheckDuring:      {Focus: "dns", Disruption: Disruption{During: "true"}},
		result.CheckHostProcess: {Workloads: Workloads{HostProcess: true}, Require: []string{"host-process"}},
	} {
		checked, err := options.check()
		added := slices.DeleteFunc(checked.specs, func(spec *engine.Spec) bool { return spec.Profile == engine.Core })
		if err != nil || len(added) != 1 || added[0].Check != want {
			t.Errorf("%s: got %v, %v", want, added, err)
		}
	}
}

func TestBadOptInsAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"blank":              {Disruption: Disruption{During: " "}},
		"--profile extended": {Require: []string{"gateway"}},
		"negative":           {Disruption: Disruption{MaxOutage: -1}},
		"from 1 to 65535":    {Gateway: Gateway{Port: 70000}},
		"GMSACredentialSpec": {Workloads: Workloads{GMSACredentialSpec: `C:\spec.json`}},
	} {
		if _, err := options.check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestACommandGetsItsNodeAsDataAndIsShownRedacted(t *testing.T) {
	var shown []string
	err := runCommand(t.Context(), inShell(`echo "$NODE"; echo password=hunter22hunter22 >&2; exit 7`), []string{"NODE=a; exit 0"},
		func(line string) { shown = append(shown, line) })
	if err == nil || !strings.Contains(err.Error(), "exit status 7: password") || len(shown) != 2 || shown[0] != "| a; exit 0" {
		t.Fatalf("got %v after %q", err, shown)
	}
	if strings.Contains(err.Error()+shown[1], "hunter22") {
		t.Errorf("the secret shows in %v or %q", err, shown)
	}
}

func TestACommandsSecretsThatSpanLinesAreRedacted(t *testing.T) {
	const output = "before\n-----BEGIN RSA PRIVATE KEY-----\nhunter22\n-----END RSA PRIVATE KEY-----\n- name: API_TOKEN\n  value: hunter22\nafter"
	var shown string
	err := runCommand(t.Context(), inShell(`echo "$TEXT"`), []string{"TEXT=" + output}, func(line string) { shown += line })
	if err != nil || strings.Contains(shown, "hunter22") || !strings.HasPrefix(shown, "| before") || !strings.HasSuffix(shown, "| after") {
		t.Errorf("got %v after %q", err, shown)
	}
}

func TestAnInterruptReachesACommandsChildren(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var shown string
	err := runCommand(ctx, inShell(`sh -c 'trap "echo stopped; exit" TERM; echo started; sleep 20 & wait' && echo went on`), nil, func(line string) {
		shown += line
		interrupt()
	})
	if err == nil || shown != "| started| stopped" {
		t.Errorf("got %v after %q", err, shown)
	}
}
