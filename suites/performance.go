package suites

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const timedExchanges = 30

// The Linux controls come first, since the other specs are read beside them.
var controlsFirst = []Direction{
	Between(result.Linux, result.Linux), Between(result.Linux, result.Windows), Between(result.Windows, result.Linux),
	Between(result.Windows, result.Windows), Within(result.Linux), Within(result.Windows),
}

func performanceSpecs() []*Spec {
	return slices.Concat(InEach(controlsFirst, latency), InEach(controlsFirst, throughput))
}

func latency(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StagePath, result.CheckLatency, d), Title: fmt.Sprint("latency is measured ", d), Profile: Extended, Serial: true,
		After: append(TCP.PodPathWorks(d), besideLinux(result.CheckLatency, d)...),
		Run: func(ctx context.Context, t *T) {
			t.MeasureEach(ctx, agent.Request{Kind: agent.KindLatency, Count: timedExchanges}, func(response agent.Response) []result.Metric {
				return []result.Metric{
					timeAt(result.MetricConnectMedian, 50, response.ConnectTimes), timeAt(result.MetricConnectP90, 90, response.ConnectTimes),
					timeAt(result.MetricRequestMedian, 50, response.RequestTimes), timeAt(result.MetricRequestP90, 90, response.RequestTimes),
				}
			})
		},
	}
}

func throughput(d Direction) *Spec {
	after := append(TCP.PodPathWorks(d), besideLinux(result.CheckThroughput, d)...)
	if !d.SameNode {
		after = append(after, After(ByPair, result.StagePod, result.CheckLarge, d))
	}
	return &Spec{
		Key: KeyOf(result.StagePath, result.CheckThroughput, d), Title: fmt.Sprint("TCP throughput is measured ", d), Profile: Extended, Serial: true,
		After: after, Announce: fmt.Sprintf("send up to %d MiB over each path between pods, at full speed", MeasuringRounds*agent.MostThroughputBytes>>20),
		Run: func(ctx context.Context, t *T) {
			t.MeasureEach(ctx, agent.Request{Kind: agent.KindThroughput}, func(response agent.Response) []result.Metric {
				return []result.Metric{{Name: result.MetricThroughput, Value: megabits(response.BytesPerSecond), Unit: result.MegabitsPerSecond}}
			})
		},
	}
}

// besideLinux has the Linux control run under any focus. It shares no path with the spec, and so blocks none.
func besideLinux(check result.Check, d Direction) []Prerequisite {
	control := Direction{From: result.Linux, To: result.Linux, SameNode: d.SameNode}
	if d == control {
		return nil
	}
	return []Prerequisite{{Key: KeyOf(result.StagePath, check, control), Link: ByPair, Lenient: true}}
}

func timeAt(name string, percentile int, times []time.Duration) result.Metric {
	return result.Metric{Name: name, Value: Percentile(times, percentile).Round(time.Microsecond).Seconds(), Unit: result.Seconds}
}

func megabits(bytesPerSecond float64) float64 { return math.Round(8*bytesPerSecond/1e5) / 10 }
