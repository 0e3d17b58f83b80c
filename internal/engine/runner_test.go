package engine

import (
	"context"
	"io"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// onEachNode is a spec with a path for each of two Windows nodes. Its check is no constant of package result.
func onEachNode(check result.Check, try func(*Path), after ...*Spec) *Spec {
	spec := &Spec{Key: KeyOf("test", check, On(result.Windows)), Title: string(check), Run: func(ctx context.Context, t *T) { t.Each(ctx, t.Routes(), try) }}
	for _, prerequisite := range after {
		spec.After = append(spec.After, Prerequisite{Key: prerequisite.Key, Link: ByTarget})
	}
	return spec
}

func runnerOf(catalog Catalog) *Runner {
	env := envOf(2, "10.0.20348")
	env.Progress = reports.NewProgress(io.Discard)
	return NewRunner(env, catalog)
}

func run(ctx context.Context, specs ...*Spec) []result.Spec { return runnerOf(specs).Run(ctx, specs) }

func outcomes(spec result.Spec) (all []result.Outcome) {
	for _, path := range spec.Paths {
		all = append(all, path.Outcome)
	}
	return all
}

func TestABrokenPathBlocksOnlyThePathsThatNeedIt(t *testing.T) {
	first := onEachNode("first", func(p *Path) {
		if p.Pass(); p.Target == p.T.Nodes(result.Windows)[0] {
			p.Fail(result.Timeout, "no answer")
		}
	})
	second := onEachNode("second", (*Path).Pass, first)
	got, g := run(t.Context(), first, second, onEachNode("third", (*Path).Pass, second)), NewWithT(t)
	g.Expect(got).To(HaveExactElements(HaveField("State", result.Failed), HaveField("State", result.Passed), HaveField("State", result.Passed)))
	g.Expect(outcomes(got[2])).To(HaveExactElements(result.PathBlocked, result.OK))
	g.Expect(got[2].Paths[0].Detail).To(ContainSubstring(first.Name()), "the first broken stage is named")
}

func TestSpecsRunSideBySideAndThenByProfileAndSerially(t *testing.T) {
	var together sync.WaitGroup
	together.Add(4)
	meet := func(p *Path) {
		together.Done()
		together.Wait()
		p.Pass()
	}
	serial, extended := onEachNode("serial", (*Path).Pass), onEachNode("extended", (*Path).Pass)
	serial.Serial, extended.Profile = true, Extended
	got, g := run(t.Context(), serial, extended, onEachNode("a", meet), onEachNode("b", meet)), NewWithT(t)
	g.Expect(got).To(HaveEach(HaveField("State", result.Passed)))
	g.Expect(got[1].Started).To(BeTemporally(">=", got[3].Started))
	g.Expect(got[0].Started).To(BeTemporally(">=", got[1].Started))
}

func TestAPanicIsAnErrorOfOneSpec(t *testing.T) {
	inBody := &Spec{Key: Key{Check: "body"}, Run: func(context.Context, *T) { panic("in the body") }}
	got := run(t.Context(), inBody, onEachNode("path", func(*Path) { panic("on a path") }), onEachNode("other", (*Path).Pass))
	NewWithT(t).Expect(got).To(HaveExactElements(
		And(HaveField("HarnessError", true), HaveField("Message", ContainSubstring("in the body"))),
		And(HaveField("HarnessError", true), HaveField("Message", ContainSubstring("on a path"))),
		HaveField("State", result.Passed)))
}

func TestAnUnmetNeedSkipsTheSpecAndThoseAfterIt(t *testing.T) {
	first := onEachNode("first", (*Path).Pass)
	first.Needs = []Need{NeedHostNetwork}
	NewWithT(t).Expect(run(t.Context(), first, onEachNode("second", (*Path).Pass, first))).
		To(HaveEach(And(HaveField("State", result.Skipped), HaveField("Lacks", "host-network"))))
}

func TestAResultCanBeAwaitedWhileOthersArePending(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	quick := onEachNode("quick", (*Path).Pass)
	slow := onEachNode("slow", func(p *Path) {
		<-ctx.Done()
		p.Error(ctx.Err())
	})
	last := onEachNode("last", (*Path).Pass, slow)
	catalog, g := Catalog{slow, quick, last}, NewWithT(t)
	runner, ended := runnerOf(catalog), make(chan []result.Spec)
	go func() { ended <- runner.Run(ctx, catalog) }()

	outcome, _ := runner.Await(ctx, quick)
	g.Expect(outcome.State).To(Equal(result.Passed))
	g.Eventually(runner.Pending).WithArguments(last).Should(And(HaveLen(2), HaveEach(HavePrefix(slow.Name()))))
	cancel()
	g.Expect((<-ended)[0].SkipKind).To(Equal(result.SkipInterrupted))
}

func TestASpecKnowsWhereItIsWritten(t *testing.T) {
	for _, spec := range []*Spec{onEachNode("plain", nil), Spec{}.WithPods(ToOneNode, func(context.Context, *Steps) {})} {
		file, _ := spec.Location()
		NewWithT(t).Expect(file).To(HaveSuffix("runner_test.go"))
	}
}
