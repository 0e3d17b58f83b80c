package config_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/internal/runflags"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"

	"github.com/hybrid-e2e/hybrid-e2e/e2e"
)

func withConfig(t *testing.T, text string, args ...string) (options e2e.Options, dir string, err error) {
	dir = t.TempDir()
	path, flags := filepath.Join(dir, "team.yaml"), pflag.NewFlagSet("", pflag.ContinueOnError)
	NewWithT(t).Expect(os.WriteFile(path, []byte("apiVersion: hybrid-e2e/v1\n"+text), 0o600)).To(Succeed())
	runflags.Add(flags, &options)
	NewWithT(t).Expect(flags.Parse(append(args, "--config", path))).To(Succeed())
	err = config.SetRunFlags(flags, &options.Config)
	return options, dir, err
}

func TestTheFileGivesWhatTheCommandLineDoesNot(t *testing.T) {
	options, dir, err := withConfig(t, `run:
  namespace: payments
  focus: dns
  strict: true
  max-nodes: 4
  pod-patch: patch.yaml
  require: [ingress, loadbalancer]
  wait: {service: 10m}
  lb-annotation: {internal: true, subnets: "a,b"}
`, "--focus", "windows")
	NewWithT(t).Expect(options, err).To(And(
		HaveField("Namespace", "payments"), HaveField("Focus", "windows"), HaveField("Strict", true), HaveField("MaxNodes", 4),
		HaveField("PodPatch", filepath.Join(dir, "patch.yaml")), HaveField("Require", []string{"ingress", "loadbalancer"}),
		HaveField("Waits", HaveKeyWithValue("service", 10*time.Minute)),
		HaveField("LoadBalancer.Annotations", map[string]string{"internal": "true", "subnets": "a,b"}),
		HaveField("Config", ""),
	))
}

func TestAFileThatAlsoDescribesAClusterReachesTheProvider(t *testing.T) {
	options, _, err := withConfig(t, "windows: {workers: 1}\nrun: {provider: lab}")
	NewWithT(t).Expect(options, err).To(And(HaveField("Provider", "lab"), HaveField("Config", HaveSuffix("team.yaml"))))
}

func TestAMistakeInTheFileIsNamedWithItsLine(t *testing.T) {
	for text, cause := range map[string]string{
		"run:\n  podPatch: a":        "team.yaml:3: run.podPatch: unknown key",
		"run:\n  config: a":          "run.config: unknown key",
		"run:\n  repeat: often":      "team.yaml:3: run.repeat: invalid argument",
		"run:\n  focus: [a, b]":      "must be a single value",
		"run:\n  skip: a\n  skip: b": "is set already, on line 3",
		"run: [strict]":              "must be a set of",
	} {
		_, _, err := withConfig(t, text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), text)
	}
}
