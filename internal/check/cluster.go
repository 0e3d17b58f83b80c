package check

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// This file tells the cluster's faults from the application's.

const (
	// controlBytes fill many packets, as a page does.
	controlBytes = 64 << 10
	// recoveryStreak is how many answers in a row show that a Service works, and not just some of its backends.
	recoveryStreak = 10
)

// judgeNode blames the cluster if the way to the replica's node is broken. It returns the evidence with the control's answer.
func (c *checker) judgeNode(ctx context.Context, r replica, evidence []result.Evidence) []result.Evidence {
	specs := sync.OnceValue(func() ClusterResult { return c.TestCluster(ctx, result.StagePod, r.Node()) })
	closed := len(r.answers.probed().where(func(a answer) bool { return a.Outcome != agent.Refused })) == 0
	if !closed {
		// A control may answer by luck where packets are lost, which the specs' samples show.
		go specs()
		defer specs()
	}
	address, err := c.Control(ctx, r.Node())
	var fails bool
	switch {
	case errors.Is(err, ErrNoSandbox) && !closed:
		evidence, fails = append(evidence, result.Evidence{Source: "a control backend on " + r.Node(), Text: "gets no sandbox"}), true
	case err != nil:
		c.path.Note("There is no control backend on %s, so the fault may be the cluster's: %v", r.Node(), err)
	default:
		var answer result.Evidence
		answer, fails = c.tryControl(ctx, r, address)
		if !fails && !closed && specs().failsOverTCP(r.answers.failed().sources(), r.Node()) {
			answer.Text, fails = "fails some of the time", true
		}
		evidence = append(evidence, answer)
	}
	if fails {
		c.blameCluster(result.HopPod, specs(), evidence, "pod-traffic-fails", "A backend of ours on the same node fails too, so the fault is the cluster's.", r.Node())
	}
	return evidence
}

func (r ClusterResult) failsOverTCP(sources []string, target string) bool {
	return slices.ContainsFunc(r.Specs, func(spec result.Spec) bool {
		return spec.Stage == result.StagePod && spec.Check != result.CheckUDP && slices.ContainsFunc(spec.Paths, func(path result.Path) bool {
			return path.Outcome.Broken() && path.To == target && slices.Contains(sources, path.From)
		})
	})
}

// tryControl asks a backend of ours on the replica's node, from each client that did not reach the replica.
func (c *checker) tryControl(ctx context.Context, r replica, address string) (evidence result.Evidence, fails bool) {
	request := agent.Request{Kind: agent.KindDownload, Address: net.JoinHostPort(address, strconv.Itoa(agent.HTTPPort)), Size: controlBytes, Timeout: c.Waits.Probe}
	var controls answers
	for _, from := range r.answers.failed().sources() {
		controls = append(controls, &answer{from: from, request: request})
	}
	// It refuses for the moment that it takes to start.
	const tries = 15
	for try := 0; ; try++ {
		c.sendAll(ctx, controls)
		if try == tries || len(controls.where(func(a answer) bool { return a.Outcome == agent.Refused })) == 0 || probe.Sleep(ctx, c.Waits.Pause) != nil {
			break
		}
	}
	shown, text := append(controls.failed(), controls...)[0], "answers"
	if shown.unprobed() {
		text = "could not be probed"
	} else if !shown.works() {
		text = "fails too: " + shown.outcome()
	}
	return result.Evidence{Source: "a control backend on " + r.Node() + ", from a pod on " + shown.from, Text: text}, len(controls.failed()) > 0
}

// judgeService blames the cluster, since the objects are right and the pods' own addresses work.
func (c *checker) judgeService(ctx context.Context, route *probedRoute) {
	all := route.throughService().failed()
	if len(all) == 0 {
		return
	}
	failed, stage := route.clusterIP.failed(), result.StageClusterIP
	pattern, statement := "service-traffic-fails", "The Service's address fails, while its pods' own addresses work."
	if len(failed) == 0 {
		failed, stage, pattern, statement = all, result.StageDNS, "dns-unreachable", "The Service's name does not resolve."
	}
	started, evidence, sources := time.Now(), failed.evidence(), failed.sources()
	// A Service that is new may only be late, so it is tried again for as long as the specs run.
	both, endBoth := context.WithCancel(ctx)
	recovered := make(chan bool, 1)
	go func() {
		defer endBoth()
		recovered <- c.recovers(both, all)
	}()
	specs := c.TestCluster(both, stage, sources...)
	if endBoth(); !<-recovered {
		c.blameCluster(result.HopService, specs, evidence, pattern, statement, sources[0])
		return
	}
	c.path.Set(result.HopService, result.HopOK, "%s", c.path.Hop(result.HopService).Detail)
	evidence[0].Text += fmt.Sprintf(", and it worked %.0f s later", time.Since(started).Seconds())
	if stage == result.StageDNS {
		c.path.Note("At first, %s: %s.", evidence[0].Source, evidence[0].Text)
		return
	}
	finding := c.path.Finding("kube-proxy-slow-sync", sources[0], result.Possible, evidence[0])
	finding.Nodes = sources
	c.path.Warn(finding)
}

// recovers repeats the probes until they keep working. It is false if ctx ends first.
func (c *checker) recovers(ctx context.Context, probes answers) bool {
	for _, a := range probes {
		// A try that ctx cuts short must not replace the answer.
		again := *a
		for streak := 0; streak < recoveryStreak; {
			if c.send(ctx, &again); again.works() {
				streak++
			} else if streak = 0; probe.Sleep(ctx, c.Waits.Pause) != nil {
				return false
			}
		}
		*a = again
	}
	return true
}

// blameCluster gives the pattern's symptom if the cluster's specs named no cause.
func (c *checker) blameCluster(hop result.HopName, specs ClusterResult, evidence []result.Evidence, pattern, statement, node string) {
	findings := specs.Errors
	if len(findings) == 0 {
		c.path.Break(hop, c.path.Symptom(pattern, statement, node, evidence))
		return
	}
	findings[0].Cause = "The fault is the cluster's, and not the application's. " + findings[0].Cause
	findings[0].Evidence = slices.Concat(evidence, findings[0].Evidence)
	c.path.Break(hop, findings...)
}
