package disruption

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// monitors are a pod on each watched node. Each tries its node's paths at every pause, and holds a connection on each.
type monitors struct {
	*disruptionRun
	all []*monitor
	// began is when the disruption did.
	began time.Time
}

type monitor struct {
	pod       string
	addresses map[*Path]string
	// container wrote the first `before` changes ahead of the disruption.
	container string
	before    int
	// skew is how far the node's clock is ahead of ours.
	skew time.Duration
}

// startMonitors returns when a connection is held on every path that has not failed.
func (o *disruptionRun) startMonitors(ctx context.Context, paths Paths) *monitors {
	watch := &monitors{disruptionRun: o}
	if o.targetNode != nil && slices.ContainsFunc(paths, hasFailed) {
		return watch
	}
	var starting sync.WaitGroup
	for _, node := range o.nodes {
		if own := paths.Where(func(p *Path) bool { return p.Source == node && p.OK() }); len(own) > 0 {
			m := &monitor{pod: node.Pod(o.monitor), addresses: map[*Path]string{}}
			watch.all = append(watch.all, m)
			starting.Go(func() { own.NoError(o.start(ctx, m, own)) })
		}
	}
	starting.Wait()
	return watch
}

func (o *disruptionRun) start(ctx context.Context, m *monitor, paths Paths) error {
	settings := agent.Monitor{SingleSYN: true, Interval: o.Waits.Pause, Timeout: o.Waits.Probe}
	for _, p := range paths {
		m.addresses[p] = o.addressOf(p).Address
		settings.Targets = append(settings.Targets, agent.MonitorTarget{Address: m.addresses[p], Identity: p.Target.Pod(fixtures.Backend)})
	}
	if err := o.CreatePod(ctx, o.MonitorPod(paths[0].Source, o.monitor, settings)); err != nil {
		return err
	}
	if !paths[0].StartServing(ctx, m.pod) {
		return errors.New(paths[0].Result.Detail)
	}
	changes, err := o.awaitMonitor(ctx, m, paths, func(h history) bool { return h.up && h.flowing })
	if err != nil {
		return err
	}
	for _, p := range paths {
		if h := replay(changes, m.addresses[p], history{}); !h.up || !h.flowing {
			p.Fail(result.Timeout, "a new pod could not hold a connection: "+h.detail)
		}
	}
	if pod := o.Watch.Pod(m.pod); pod != nil && len(changes) > 0 {
		m.container, m.before, m.skew = ContainerOf(pod).ContainerID, len(changes), time.Until(changes[len(changes)-1].At)
	}
	return nil
}

// awaitMonitor reads the monitor's log until the history of each path is settled, or has had long enough to be.
func (o *disruptionRun) awaitMonitor(ctx context.Context, m *monitor, paths Paths, settled func(history) bool) ([]agent.Change, error) {
	var changes []agent.Change
	var err error
	o.RetryWhile(ctx, o.Waits.PodPath, func() bool {
		var log string
		log, err = o.Log(ctx, m.pod)
		changes = readChanges(log)
		return slices.ContainsFunc(paths, func(p *Path) bool { return !settled(replay(changes, m.addresses[p], history{})) })
	})
	return changes, cmp.Or(err, context.Cause(ctx))
}

// measure gives each path that works again its outage.
func (w *monitors) measure(ctx context.Context, paths Paths) {
	var reading sync.WaitGroup
	for _, m := range w.all {
		// A pod that came back with another address cannot be followed. Its Service can.
		own := paths.Where(func(p *Path) bool { return m.addresses[p] != "" && m.addresses[p] == w.addressOf(p).Address && p.OK() })
		if len(own) > 0 {
			reading.Go(func() { own.NoError(w.read(ctx, m, own)) })
		}
	}
	reading.Wait()
}

func (w *monitors) read(ctx context.Context, m *monitor, paths Paths) error {
	rebooted := w.Spec.Check == result.CheckRestartNode && paths[0].Source == w.targetNode
	var container string
	w.Watch.Await(ctx, m.pod, w.Waits.Retry, func() bool {
		if pod := w.Watch.Pod(m.pod); podIsGone(pod) {
			container = ""
		} else if container = ContainerOf(pod).ContainerID; w.Lost(m.pod) != nil || rebooted && container == m.container {
			return false
		}
		return true
	})
	if container == "" {
		unknown := fmt.Sprintf("%s ended the monitor on %s, so the outage from there is unknown", w.title, paths[0].Source.Name)
		if w.Disruption.MaxOutage > 0 && !rebooted {
			return errors.New(unknown + ", and cannot be held to --max-outage")
		}
		w.Warn(unknown)
		return nil
	}
	from, skipped := history{up: true, flowing: true}, m.before
	if container != m.container {
		// When it stopped went with its log, so the start of the disruption has to do.
		from, skipped = history{downSince: w.began.Add(m.skew), cut: true}, 0
		if err := w.StartAgent(ctx, m.pod); err != nil {
			return err
		}
	}
	changes, err := w.awaitMonitor(ctx, m, paths, func(h history) bool { return h.up && !h.stalled })
	if err != nil {
		return err
	}
	if len(changes) < max(skipped, 1) {
		return fmt.Errorf("the log of the pod %s is incomplete", m.pod)
	}
	for _, p := range paths {
		if h := replay(changes[skipped:], m.addresses[p], from); h.up {
			p.Result.Outage = &result.Outage{Seconds: h.longest.Round(time.Millisecond).Seconds(), ConnectionCut: h.cut || h.stalled}
		} else {
			p.Fail(result.Timeout, fmt.Sprintf("it is still down for the pod %s: %s", m.pod, h.detail))
		}
	}
	return nil
}

// history is what a monitor's log says of one address.
type history struct {
	// up is of new connections. flowing, stalled and cut are of held ones.
	up, flowing, stalled, cut bool
	downSince                 time.Time
	longest                   time.Duration
	detail                    string
}

func readChanges(log string) []agent.Change {
	var changes []agent.Change
	for line := range strings.Lines(log) {
		var change agent.Change
		if json.Unmarshal([]byte(line), &change) == nil && change.Address != "" {
			changes = append(changes, change)
		}
	}
	return changes
}

func replay(changes []agent.Change, address string, h history) history {
	for _, change := range changes {
		switch {
		case change.Address != address:
		case change.Held:
			h.flowing, h.stalled = change.Up, change.Stalled
			h.cut = h.cut || !change.Up && !change.Stalled
		case change.Up:
			if !h.downSince.IsZero() {
				h.longest = max(h.longest, change.At.Sub(h.downSince))
			}
			h.up, h.downSince = true, time.Time{}
		default:
			if h.up, h.detail = false, change.Detail; h.downSince.IsZero() {
				h.downSince = change.At
			}
		}
	}
	return h
}
