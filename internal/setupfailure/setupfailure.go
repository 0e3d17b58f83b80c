// Package setupfailure keeps the evidence of a cluster that could not be made, and reports it.
package setupfailure

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/bundle"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/internal/version"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const examineTimeout = 2 * time.Minute

// Stage is a part of making a cluster, worded as its row in the reports.
type Stage string

// The stages, in order.
const (
	Machines Stage = "the machines and their network are made"
	Nodes    Stage = "the nodes are prepared and join the cluster"
	CNI      Stage = "the CNI starts on every node"
	AddOns   Stage = "the add-ons start"
	Ready    Stage = "every node of the new cluster is Ready"
)

// Error is a stage that failed, and what was seen before anything was removed.
type Error struct {
	Stage Stage
	Cause error
	// Snapshot is redacted. It is nil if there was nothing to read yet.
	Snapshot *diagnose.Snapshot
}

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// NodeLog is the log of a program that runs on a node outside any pod.
func NodeLog(node, program string, lines []string) diagnose.Log {
	log := diagnose.Log{Source: "log of " + program + " on " + node, Node: node}
	for _, line := range lines {
		log.Lines = append(log.Lines, diagnose.LogLine{Text: line})
	}
	return log
}

// Examine reads the cluster, if there is one that answers.
func Examine(ctx context.Context, stage Stage, cause error, target *cluster.Cluster, nodeLogs []diagnose.Log) *Error {
	failure := &Error{Stage: stage, Cause: cause}
	if target != nil {
		redact.RememberValues(target.Credentials()...)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), examineTimeout)
		defer cancel()
		// The cause stands by itself if the API server has gone.
		failure.Snapshot, _ = collect.Take(ctx, target, collect.Options{Extend: func(s *diagnose.Snapshot) { s.Logs = append(s.Logs, nodeLogs...) }})
	}
	if failure.Snapshot == nil && len(nodeLogs) > 0 {
		failure.Snapshot, _ = (&diagnose.Snapshot{Logs: nodeLogs}).Redacted()
	}
	return failure
}

// AddTo gives a report the stage's row, the nodes and the findings. Once the nodes have joined, a network that does not
// come up is the cluster's failure. The other stages are the harness's.
func (e *Error) AddTo(report *result.Report) {
	report.Specs = append(report.Specs, result.Spec{
		Name: "[sig-windows] [setup] " + string(e.Stage), Labels: []string{"sig-windows", "setup"}, Stage: result.StageSetup,
		State: result.Failed, HarnessError: e.Stage != CNI && e.Stage != Ready, Message: e.Error(),
	})
	report.Verdict = result.VerdictOf(report.Specs)
	if e.Snapshot == nil {
		return
	}
	report.Findings, report.Cluster.KubernetesVersion = diagnose.Findings(e.Snapshot), e.Snapshot.KubernetesVersion
	for i := range e.Snapshot.Nodes {
		report.Cluster.Nodes = append(report.Cluster.Nodes, cluster.Describe(&e.Snapshot.Nodes[i]))
	}
	if report.Cluster.HasStandIns() {
		report.Notice = result.StandInNotice
	}
}

// Write gives a folder the reports and the bundle of a provider's failure, where no run follows to do it.
func (e *Error) Write(dir, provider string, started time.Time) (*result.Report, reports.Files, error) {
	report := &result.Report{
		SchemaVersion: result.SchemaVersion,
		Run:           result.Run{HarnessVersion: version.String(), Provider: provider, Started: started, Seconds: time.Since(started).Seconds()},
	}
	e.AddTo(report)
	folder, err := reports.OpenFolder(dir, "")
	if err != nil {
		return report, reports.Files{}, err
	}
	files, err := folder.Write(report)
	if err == nil && e.Snapshot != nil {
		_, err = folder.WriteBundle(func(w io.Writer, stamp string) error { return bundle.WriteStamped(w, e.Snapshot, stamp) })
	}
	return report, files, errors.Join(err, folder.Finish(e))
}
