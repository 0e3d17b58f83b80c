package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/suites"
)

// Describe adds every spec to the Ginkgo suite that is being built, with its name and labels. Call it at the top level
// or inside a container. The function is called once, before the first spec, so it may use a cluster that the suite made.
//
// Ginkgo's own filters choose the specs, within the options' profile. They are probed together, and each then
// reports its own result.
func Describe(options func(context.Context) Options) bool {
	return ginkgo.Describe("", ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		var (
			chosen Options
			report *result.Report
			judge  = gomega.NewGomega(ginkgo.Fail)
		)
		ginkgo.BeforeAll(func(ctx context.Context) {
			chosen = options(ctx)
			chosen.Progress, chosen.Summary = cmp.Or[io.Writer](chosen.Progress, ginkgo.GinkgoWriter), cmp.Or[io.Writer](chosen.Summary, ginkgo.GinkgoWriter)
			shown, err := chosen.selectedByGinkgo()
			judge.Expect(err).NotTo(gomega.HaveOccurred())
			chosen.selected = suites.Choose(func(spec *suites.Spec) bool { return slices.Contains(shown, spec) })
			report, err = Run(ctx, chosen)
			judge.Expect(err).NotTo(gomega.HaveOccurred())
			if report == nil {
				ginkgo.Skip("this is a dry run")
			}
			// A failed set-up, a failed prerequisite that the focus leaves out, and a lack under Strict have no spec to fail.
			// An AfterAll cannot do this: Ginkgo ignores its failure after a spec that was skipped.
			if refusal := chosen.Accept(report); refusal != nil && !slices.ContainsFunc(report.Specs, failsAmong(shown)) {
				ginkgo.Fail(failureText(withFailedSpecs(refusal.Error(), report), report))
			}
		}, ginkgo.GracePeriod(cleanupGrace))
		for _, spec := range suites.All() {
			ginkgo.It(spec.Name(), ginkgo.Label(spec.Labels()...), func() {
				at := slices.IndexFunc(report.Specs, func(outcome result.Spec) bool { return outcome.Name == spec.Name() })
				switch {
				case at < 0:
					ginkgo.Skip("not selected, or the run ended before it")
				case report.Specs[at].State == result.Failed:
					ginkgo.Fail(failureText(report.Specs[at].Message, report))
				case report.Specs[at].State != result.Passed:
					ginkgo.Skip(string(report.Specs[at].State) + ": " + report.Specs[at].Message)
				}
			})
		}
	})
}

func failsAmong(specs []*suites.Spec) func(result.Spec) bool {
	return func(outcome result.Spec) bool {
		return outcome.State == result.Failed && slices.ContainsFunc(specs, func(spec *suites.Spec) bool { return spec.Name() == outcome.Name })
	}
}

func withFailedSpecs(message string, report *result.Report) string {
	for _, spec := range report.Specs {
		if spec.State == result.Failed {
			message += "\n" + spec.Name + ": " + spec.Message
		}
	}
	return message
}

// An interrupted run still has to write its reports and remove its load balancers.
const cleanupGrace = 10 * time.Minute

func failureText(message string, report *result.Report) string {
	var text strings.Builder
	_ = reports.WriteFindings(&text, report.Findings[:min(len(report.Findings), 1)])
	return plaintext.Clean(strings.TrimSpace(fmt.Sprint(redact.Text(message), "\n\n", text.String(), report.Notice)))
}

// selectedByGinkgo applies Ginkgo's filters as Ginkgo will, and returns the specs that it is going to report.
func (o *Options) selectedByGinkgo() ([]*suites.Spec, error) {
	allowed, err := o.filter().Select()
	if err != nil {
		return nil, err
	}
	config, _ := ginkgo.GinkgoConfiguration()
	current := ginkgo.CurrentSpecReport()
	hasLabels, err := types.ParseLabelFilter(config.LabelFilter)
	if err != nil {
		return nil, err
	}
	matches := func(expressions []string, text string) bool {
		return len(expressions) > 0 && regexp.MustCompile(strings.Join(expressions, "|")).MatchString(text)
	}
	outer := " " + strings.Join(current.ContainerHierarchyTexts, " ")
	// If the first spec does not match by its own text, the focus matched the suite's description, and so takes all.
	unfocused := !matches(config.FocusStrings, outer+current.LeafNodeText)
	unlabelled := !hasLabels(current.Labels())
	specs := slices.DeleteFunc(allowed, func(spec *suites.Spec) bool {
		text, labels := outer+spec.Name(), slices.Concat(slices.Concat(current.ContainerHierarchyLabels...), spec.Labels())
		skipped := matches(config.SkipStrings, text) || len(config.SkipStrings) > 0 && spec.SkippedBy(regexp.MustCompile(strings.Join(config.SkipStrings, "|")))
		return skipped || !unlabelled && !hasLabels(labels) || !unfocused && !matches(config.FocusStrings, text)
	})
	if len(specs) == 0 {
		return nil, errors.New("Ginkgo's filters select no spec of the profile")
	}
	return specs, nil
}
