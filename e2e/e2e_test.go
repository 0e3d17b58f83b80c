package e2e_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"testing"

	"github.com/go-logr/logr"
	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/test/e2e/framework"

	"github.com/hybrid-e2e/hybrid-e2e/e2e"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/interrupt"
	"github.com/hybrid-e2e/hybrid-e2e/internal/runflags"
	"github.com/hybrid-e2e/hybrid-e2e/internal/version"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
)

// This file is the Ginkgo suite: what `make e2e`, `go test` and `ginkgo` run, and what releases carry as e2e.test.

var (
	flags suiteFlags
	// status is the exit status that `hybrid-e2e run` would have had.
	status int
)

func TestMain(m *testing.M) {
	flags.register()
	flag.Parse()
	if flags.version {
		fmt.Println(version.String())
		return
	}
	if !isGiven("test.run") && (flags.namesCluster() || flags.lists()) {
		// The package's unit tests are no part of a cluster's result.
		_ = flag.Set("test.run", "^TestE2E$")
	}
	// client-go logs every stream that is cut, which the run reports in its own words.
	klog.SetLogger(logr.Discard())
	os.Exit(max(m.Run(), status))
}

func TestE2E(t *testing.T) {
	g, options := gomega.NewWithT(t), flags.runOptions()
	config, reporter := ginkgo.GinkgoConfiguration()
	if !isGiven("ginkgo.timeout") {
		// Every wait has a limit of its own.
		config.Timeout = 0
	}
	config.FailOnEmpty = true
	// Ginkgo itself hears only SIGINT and SIGTERM.
	output := interrupt.Watch(interrupt.Self, os.Stdout, os.Stderr)
	var summary bytes.Buffer
	options.Progress, options.Summary, options.ReportDir = output[1], &summary, reports.DefaultDir(options.ReportDir)
	options.Confirm = runflags.Consent(interrupted(t), os.Stdin, os.Stderr, flags.yes, "Go ahead?")
	suite := e2e.DescribeSuite(options, &config)
	if flags.lists() {
		list(g, options, suite)
		return
	}
	// The environment alone never chooses a cluster, or `go test ./...` could test production.
	if refusal := flags.check(config.DryRun); refusal != nil {
		status = exit.BadUsage
		t.Fatal(errors.Join(refusal, reports.RecordRefusal(options.ReportDir, options.ReportPrefix, refusal)))
	}

	gomega.RegisterFailHandler(ginkgo.Fail)
	// Ginkgo matches a focus against the description too, so this one holds no word that anyone would focus on.
	ginkgo.RunSpecs(t, "e2e", config, reporter)
	_, _ = summary.WriteTo(output[0])
	report, outcome := suite.Outcome()
	if status = exit.Status(outcome); report != nil && report.Interrupted {
		status = exit.Interrupted
	}
}

// interrupted ends with the first interrupt, so that the question on a terminal does too.
func interrupted(t *testing.T) context.Context {
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	t.Cleanup(stop)
	return ctx
}

func list(g gomega.Gomega, options e2e.Options, suite *e2e.Suite) {
	var lines []string
	for _, spec := range suite.Specs() {
		if isTrue("list-tests") {
			lines = append(lines, spec.Name())
		}
		for _, label := range spec.Labels() {
			if isTrue("list-labels") && !slices.Contains(lines, label) {
				lines = append(lines, label)
			}
		}
	}
	if framework.TestContext.ListImages {
		images, err := options.Images.List()
		g.Expect(err).NotTo(gomega.HaveOccurred())
		lines = append(lines, images...)
	}
	for _, line := range lines {
		fmt.Println(line)
	}
}
