package e2e

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// followUpRounds allows for a probe that depends on another's answer, and for one that checks that.
const followUpRounds = 3

// followUp sends the probes that tell the causes of the run's failures apart, and puts their answers in the snapshot.
func (r *round) followUp(ctx context.Context, snapshot *diagnose.Snapshot) {
	for i := 0; i < followUpRounds && ctx.Err() == nil; i++ {
		questions := snapshot.Questions()
		if len(questions) == 0 {
			return
		}
		answers := make([]diagnose.FollowUp, len(questions))
		var asking sync.WaitGroup
		for i, question := range questions {
			asking.Go(func() { answers[i] = r.answer(ctx, question) })
		}
		asking.Wait()
		snapshot.Run.FollowUps = append(snapshot.Run.FollowUps, answers...)
	}
}

func (r *round) answer(ctx context.Context, question diagnose.Question) diagnose.FollowUp {
	answer := diagnose.FollowUp{Question: question, Response: agent.Response{Outcome: agent.CouldNotProbe}}
	prober := r.proberFor(ctx, question)
	if prober == nil {
		return answer
	}
	request := question.Request
	if request.Timeout = cmp.Or(min(request.Timeout, r.env.Waits.Sample), r.env.Waits.Probe); question.Samples > 0 {
		request.Timeout, request.SingleSYN = r.env.Waits.Sample, true
	}
	responses := make([]agent.Response, max(1, question.Samples))
	var sending sync.WaitGroup
	for i := range responses {
		sending.Go(func() { responses[i] = prober.Probe(ctx, request) })
	}
	sending.Wait()
	if slices.ContainsFunc(responses, func(response agent.Response) bool { return response.Outcome == agent.CouldNotProbe }) {
		return answer
	}
	answer.Response = responses[0]
	for _, response := range responses {
		if response.Outcome != agent.OK && question.Samples > 0 {
			answer.Failed++
		}
	}
	return answer
}

// proberFor returns nil unless the run already probes from there.
func (r *round) proberFor(ctx context.Context, question diagnose.Question) *fixtures.Prober {
	if question.From == result.Outside {
		prober, _ := r.env.Outside(ctx)
		return prober
	}
	role := fixtures.Client
	if question.FromHost {
		role = fixtures.HostClient
	}
	if node := r.env.Node(question.From); node != nil {
		return r.env.Prober(node.Pod(role))
	}
	return nil
}
