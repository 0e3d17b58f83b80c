package qualify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// judge works everything out afresh from the cells' reports.
func (q *Qualification) judge() {
	q.Qualified = true
	for i, row := range q.Cells {
		row.Reasons, row.Comparison, row.ComparedWith = q.reasons(row), nil, ""
		row.Qualified = len(row.Reasons) == 0
		q.Qualified = q.Qualified && row.Qualified
		if row.report == nil {
			continue
		}
		row.Verdict, q.Notice = row.report.Verdict, cmp.Or(q.Notice, row.report.Notice)
		if baseline := q.baseline(i); baseline != nil && ranToTheEnd(row.report) {
			// The only error is that of two runs with no spec in common, where the verdicts say enough.
			if comparison, err := compare.Reports(baseline.report, row.report); err == nil {
				row.Comparison, row.ComparedWith = comparison, baseline.Name()
			}
		}
	}
}

// baseline is the nearest earlier cell that has a result and differs only in the CNI's version.
func (q *Qualification) baseline(index int) *Row {
	row := q.Cells[index]
	for _, earlier := range slices.Backward(q.Cells[:index]) {
		if earlier.Kubernetes == row.Kubernetes && earlier.Windows == row.Windows && ranToTheEnd(earlier.report) && !compare.NeverStarted(earlier.report) {
			return earlier
		}
	}
	return nil
}

func (q *Qualification) reasons(row *Row) []string {
	report := row.report
	switch {
	case report == nil:
		return []string{"it has not run"}
	case report.Interrupted:
		return []string{"the run was interrupted"}
	case len(report.Specs) == 1 && report.Specs[0].HarnessError:
		return []string{"it could not be tested: " + report.Specs[0].Message}
	case compare.NeverStarted(report):
		return []string{"its network did not start: " + report.Specs[0].Message}
	}
	reasons := append(specReasons(report, q.excused()), wrongVersions(row)...)
	if run := report.Run; run.Profile != "extended" && run.Profile != "disruptive" {
		reasons = append(reasons, fmt.Sprintf("the profile was %s, not extended", run.Profile))
	} else if run.Focus+run.Skip+run.LabelFilter != "" {
		reasons = append(reasons, "the specs were narrowed by a focus, skip or label filter")
	}
	if report.Cluster.HasStandIns() {
		reasons = append(reasons, "its Windows nodes are stand-ins")
	}
	if slices.ContainsFunc(report.Cluster.Nodes, func(node result.Node) bool { return node.Untested != "" }) {
		reasons = append(reasons, "some nodes were not tested")
	}
	if len(report.Cluster.NodesOf(result.Windows)) == 0 {
		reasons = append(reasons, "it had no Windows node")
	} else if images := q.windowsImages(row.Windows); len(images) > 1 {
		reasons = append(reasons, "the cells ran on different Windows images: "+strings.Join(images, "; "))
	}
	return reasons
}

func (q *Qualification) excused() []string { return slices.Concat(q.NotApplicable, q.CannotHave) }

// specReasons looks at this run alone: to fail as the last version did is no pass.
func specReasons(report *result.Report, notApplicable []string) []string {
	reasons := []string{}
	counts := tally(report, notApplicable)
	if counts.failed > 0 {
		reason := fmt.Sprintf("%d of its specs failed", counts.failed)
		if len(report.Findings) > 0 {
			reason += ", first finding " + report.Findings[0].ID
		}
		reasons = append(reasons, reason)
	}
	if counts.blocked > 0 {
		reasons = append(reasons, fmt.Sprintf("%d of its specs were blocked", counts.blocked))
	}
	if counts.skipped > 0 {
		reason := fmt.Sprintf("%d of its specs were skipped", counts.skipped)
		if len(counts.lacks) > 0 {
			reason += " for lack of " + strings.Join(counts.lacks, ", ")
		}
		reasons = append(reasons, reason)
	}
	if len(reasons) == 0 && (counts.passed == 0 || report.Verdict == result.VerdictFail || report.Verdict == result.VerdictError) {
		reasons = append(reasons, "the run did not complete")
	}
	return reasons
}

type specCounts struct {
	passed, failed, blocked, skipped, inapplicable int
	// lacks is what the skipped specs need.
	lacks []string
}

func tally(report *result.Report, notApplicable []string) specCounts {
	var counts specCounts
	for _, spec := range report.Specs {
		switch {
		case spec.State == result.Passed:
			counts.passed++
		case spec.State == result.Failed:
			counts.failed++
		case spec.State == result.Blocked:
			counts.blocked++
		case spec.SkipKind == result.SkipWindowsLimit || (spec.Lacks != "" && slices.Contains(notApplicable, spec.Lacks)):
			counts.inapplicable++
		default:
			counts.skipped++
			if spec.Lacks != "" && !slices.Contains(counts.lacks, spec.Lacks) {
				counts.lacks = append(counts.lacks, spec.Lacks)
			}
		}
	}
	return counts
}

// wrongVersions holds what was asked for against what the cluster was seen to run.
func wrongVersions(row *Row) []string {
	var wrong []string
	cluster := row.report.Cluster
	if cluster.CNI.Version == "" {
		wrong = append(wrong, "the CNI's version could not be read from the cluster")
	} else if cluster.CNI.Name != row.CNI || !sameVersion(cluster.CNI.Version, row.Version) {
		wrong = append(wrong, fmt.Sprintf("the cluster ran %s %s, not %s %s", cluster.CNI.Name, cluster.CNI.Version, row.CNI, row.Version))
	}
	if row.Kubernetes != "" && !sameVersion(cluster.KubernetesVersion, row.Kubernetes) {
		wrong = append(wrong, fmt.Sprintf("the cluster ran Kubernetes %s, not %s", cluster.KubernetesVersion, row.Kubernetes))
	}
	for _, node := range cluster.NodesOf(result.Windows) {
		if !strings.Contains(node.OSImage, strings.TrimPrefix(row.Windows, "ltsc")) {
			return append(wrong, fmt.Sprintf("the cluster ran %s, not %s", node.OSImage, row.Windows))
		}
	}
	return wrong
}

// windowsImages lists the different sets of images, with their patch level, of the cells that asked for this version of Windows.
func (q *Qualification) windowsImages(windows string) []string {
	ofCells := sets.New[string]()
	for _, row := range q.Cells {
		if row.Windows != windows || row.report == nil {
			continue
		}
		images := sets.New[string]()
		for _, node := range row.report.Cluster.NodesOf(result.Windows) {
			images.Insert(strings.TrimSpace(node.OSImage + " " + node.Build))
		}
		if images.Len() > 0 {
			ofCells.Insert(strings.Join(sets.List(images), " and "))
		}
	}
	return sets.List(ofCells)
}

// ExitStatus follows run's: what kept a cell from qualifying without being a failure, such as a skip or a stand-in,
// gives 0 unless strict is set.
func (q *Qualification) ExitStatus(strict bool) int {
	status := exit.OK
	for _, row := range q.Cells {
		switch {
		case row.badInput:
			status = exit.BadUsage
		case !ranToTheEnd(row.report):
			status = cmp.Or(status, exit.CouldNotRun)
		case row.Verdict == result.VerdictFail || len(wrongVersions(row)) > 0 || (row.Comparison != nil && row.Comparison.Regressed):
			return exit.Failure
		}
	}
	if status == exit.OK && strict && !q.Qualified {
		return exit.Failure
	}
	return status
}
