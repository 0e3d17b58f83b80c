package e2e_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"k8s.io/kubernetes/test/e2e/framework"

	"github.com/hybrid-e2e/hybrid-e2e/e2e"
	"github.com/hybrid-e2e/hybrid-e2e/internal/interrupt"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/suites"
)

// This file is the entry for `go test` and `ginkgo`. It takes the flags of Kubernetes' e2e.test, so that a job can swap one binary for the other.

var options e2e.Options

var _ = e2e.Describe(func(context.Context) e2e.Options { return options })

func TestMain(m *testing.M) {
	framework.RegisterCommonFlags(flag.CommandLine)
	framework.RegisterClusterFlags(flag.CommandLine)
	flag.StringVar(&options.Profile, "profile", "core", "core, extended or disruptive")
	flag.StringVar(&options.Outside, "outside", "", "local, none, ssh://HOST or exec:COMMAND")
	flag.BoolVar(&options.HostNetwork, "host-network", false, "allow pods in the network of Linux nodes")
	flag.BoolVar(&options.Strict, "strict", false, "fail if the cluster lacks what a spec needs")
	flag.BoolFunc("yes", "allow the restarts of the disruptive profile on an existing cluster", func(text string) error {
		yes, err := strconv.ParseBool(text)
		if yes {
			options.Confirm = func() bool { return true }
		}
		return err
	})
	// Windows jobs pass these, which e2e.test declares outside the framework. Nothing here needs them.
	for _, name := range []string{"e2e-verify-service-account", "prepull-images", "dump-logs-on-failure", "disable-log-dump"} {
		if flag.Lookup(name) == nil {
			flag.Bool(name, false, "accepted for compatibility")
		}
	}
	flag.Parse()
	os.Exit(m.Run())
}

func TestE2E(t *testing.T) {
	var given []string
	flag.Visit(func(f *flag.Flag) { given = append(given, f.Name) })
	context := framework.TestContext
	options.Images.RepoList = flag.Lookup("kube-test-repo-list").Value.String()
	if list(t) {
		return
	}
	// The environment alone never chooses a cluster, or `go test ./...` could test production.
	if !slices.ContainsFunc(given, func(name string) bool { return name == "kubeconfig" || name == "context" || name == "provider" }) {
		t.Fatal("no cluster was named: pass -args --kubeconfig=FILE, or -args --provider=lab")
	}
	// Any other provider, such as azure or skeleton, names the cloud of an existing cluster, as it does for e2e.test.
	if context.Provider == "lab" {
		options.Provider = context.Provider
	} else {
		options.Context = context.KubeContext
		if slices.Contains(given, "kubeconfig") {
			options.Kubeconfig = context.KubeConfig
		}
	}
	if slices.Contains(given, "dns-domain") {
		options.DNSDomain = context.ClusterDNSDomain
	}
	options.ReportDir, options.ReportPrefix = reports.DefaultDir(context.ReportDir), context.ReportPrefix
	// Ginkgo itself hears only SIGINT and SIGTERM.
	output := interrupt.Watch(interrupt.Self, os.Stdout)
	options.Progress, options.Summary = output[0], output[0]

	suite, reporter := ginkgo.GinkgoConfiguration()
	if len(suite.FocusStrings) == 0 {
		options.Focus = os.Getenv("GINKGO_FOCUS")
	}
	if len(suite.SkipStrings) == 0 {
		options.Skip = os.Getenv("GINKGO_SKIP")
	}
	suite.FailOnEmpty = true
	gomega.RegisterFailHandler(ginkgo.Fail)
	// Ginkgo matches a focus against the description too, so this one holds no word that anyone would focus on.
	ginkgo.RunSpecs(t, "e2e", suite, reporter)
}

// list serves the flags with which e2e.test lists things, and tells whether one was given.
func list(t *testing.T) bool {
	var lines []string
	set := func(name string) bool { return flag.Lookup(name).Value.String() == "true" }
	for _, spec := range suites.All() {
		if set("list-tests") {
			lines = append(lines, spec.Name())
		}
		for _, label := range spec.Labels() {
			if set("list-labels") && !slices.Contains(lines, label) {
				lines = append(lines, label)
			}
		}
	}
	if set("list-images") {
		images, err := options.Images.List()
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, images...)
	}
	for _, line := range lines {
		fmt.Println(line)
	}
	return len(lines) > 0
}
