package check

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/internal/waits"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	first, second, control = "10.244.3.2:", "10.244.3.3:", "10.244.3.9:"
	clusterIP, entry       = "10.96.0.7:", "192.168.1.200:"

	site = `
- {apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web-1, labels: {app: web}}, spec: &spec {nodeName: windows-1},
   status: &ready {conditions: [{type: Ready, status: "True"}]}}
- {apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web-2, labels: {app: web}}, spec: *spec, status: *ready}
- {apiVersion: v1, kind: Service, metadata: &web {namespace: shop, name: web}, spec: {clusterIP: 10.96.0.7, selector: {app: web}, ports: [{port: 80, targetPort: 80}]}}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: shop, labels: {kubernetes.io/service-name: web}}, ports: [{port: 80}],
   endpoints: [{addresses: [10.244.3.2], targetRef: {name: web-1}}, {addresses: [10.244.3.3], targetRef: {name: web-2}}]}
- {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: *web, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}},
   status: {loadBalancer: {ingress: [{ip: 192.168.1.200}]}}}`
)

func status(code int, server string) agent.Response {
	return agent.Response{Outcome: agent.BadStatus, Status: code, Server: server, Source: "10.244.1.2"}
}

var refused, silent = agent.Response{Outcome: agent.Refused}, agent.Response{Outcome: agent.Timeout}

// replies has what differs from a sound site, by address.
type replies map[string]agent.Response

func followSite(t *testing.T) *diagnose.AppPath {
	g, snapshot := NewWithT(t), &diagnose.Snapshot{App: &diagnose.App{Kind: "Ingress", Namespace: "shop", Name: "web"}}
	var objects []json.RawMessage
	g.Expect(yaml.Unmarshal([]byte(site), &objects)).To(Succeed())
	for _, object := range objects {
		g.Expect(snapshot.Add(object)).To(Equal(1))
	}
	path, err := snapshot.Follow()
	g.Expect(err).NotTo(HaveOccurred())
	return path
}

func proberOf(t *testing.T, replies replies) Prober {
	return Prober{
		Clients: []*corev1.Pod{{Spec: corev1.PodSpec{NodeName: "linux-1"}}},
		Send: func(ctx context.Context, _ string, request agent.Request) agent.Response {
			if !strings.HasPrefix(request.Address, control) {
				NewWithT(t).Expect(request.Kind).To(BeElementOf(agent.KindConnect, agent.KindHTTP, agent.KindResolver))
			}
			switch response, fails := replies[request.Address[:strings.Index(request.Address, ":")+1]]; {
			case request.Kind == agent.KindConnect && (!fails || response.Source != ""):
				return agent.Response{Outcome: agent.OK}
			case !fails:
				return agent.Response{Outcome: agent.OK, Status: 200}
			case response.Outcome == agent.Timeout:
				if probe.Sleep(ctx, request.Timeout) != nil {
					return agent.Response{Outcome: agent.CouldNotProbe}
				}
				return response
			default:
				return response
			}
		},
		PrepareControls: func(result.Stage) {},
		Control:         func(context.Context, string) (string, error) { return strings.TrimSuffix(control, ":"), nil },
		TestCluster: func(_ context.Context, stage result.Stage, _ ...string) ClusterResult {
			return ClusterResult{Errors: []result.Finding{{ID: "the cluster's " + string(stage)}}}
		},
		LoopbackSign: func(context.Context, *corev1.Pod, int) string { return "" },
		NodeAnswers:  func(context.Context) bool { return false },
	}
}

func TestWhoseFaultItIs(t *testing.T) {
	everywhere := func(response agent.Response) replies {
		return replies{first: response, second: response, entry: response}
	}
	tests := []struct {
		name, want string
		hop        result.HopName
		replies    replies
	}{
		{"sound", "", result.HopPort, nil},
		{"an API with no home page", "", result.HopPort, everywhere(status(404, "Kestrel"))},
		{"no route from here", "", result.HopPort, replies{entry: silent}},
		{"closed", "nothing-listens-on-port", result.HopPort, everywhere(refused)},
		{"closed, and so is the control", "the cluster's pod-to-pod", result.HopPod, replies{first: refused, second: refused, control: refused}},
		{"silent, and so is the control", "the cluster's pod-to-pod", result.HopPod, replies{first: silent, second: silent, control: silent}},
		{"one port dropped", "tcp-dropped", result.HopPort, everywhere(silent)},
		{"hangs", "app-does-not-answer", result.HopPort, everywhere(agent.Response{Outcome: agent.Timeout, Source: "10.244.1.2"})},
		{"another binding", "iis-binding-other-host", result.HopPort, everywhere(status(400, "Microsoft-HTTPAPI/2.0"))},
		{"IIS fails", "iis-site-error", result.HopPort, everywhere(status(500, "Microsoft-IIS/10.0"))},
		{"another server fails", "app-server-error", result.HopPort, everywhere(status(503, "Kestrel"))},
		{"one replica fails", "bad-replica", result.HopPort, replies{second: status(500, "")}},
		{"one replica lacks the page", "bad-replica", result.HopPort, replies{second: status(404, "")}},
		{"the Service's address fails", "the cluster's clusterip", result.HopService, replies{clusterIP: silent}},
		{"the controller has no such rule", "ingress-rule-not-applied", result.HopRoute, replies{entry: status(404, "")}},
		{"the controller is cut off", "ingress-controller-cut-off", result.HopController, replies{entry: status(502, "")}},
		{"the controller refuses", "ingress-unreachable", result.HopOutside, replies{entry: refused}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			g, path := NewWithT(t), followSite(t)
			g.Expect(proberOf(t, test.replies).Run(t.Context(), path)).To(Succeed())
			checked := path.Result()
			g.Expect(append(checked.Findings, result.Finding{})[0].ID).To(Equal(test.want))
			g.Expect(checked.Hops[len(checked.Hops)-1].Name).To(Equal(test.hop))
		})
	}
}

func TestControlsArePreparedOnlyForALateAnswerInsideTheCluster(t *testing.T) {
	for name, test := range map[string]struct {
		replies replies
		want    result.Stage
	}{
		"sound":             {nil, ""},
		"a closed port":     {replies{first: refused}, ""},
		"a silent entry":    {replies{entry: silent}, ""},
		"a site that hangs": {replies{first: {Outcome: agent.Timeout, Source: "10.244.1.2"}}, result.StagePod},
		"a silent pod":      {replies{first: silent}, result.StagePod},
		"a silent Service":  {replies{clusterIP: silent}, result.StageClusterIP},
	} {
		synctest.Test(t, func(t *testing.T) {
			var prepared atomic.Pointer[result.Stage]
			prepared.Store(new(result.Stage))
			prober := proberOf(t, test.replies)
			prober.Waits, _ = waits.New(nil)
			prober.PrepareControls = func(stage result.Stage) { prepared.Store(&stage) }
			NewWithT(t).Expect(prober.Run(t.Context(), followSite(t))).To(Succeed())
			NewWithT(t).Expect(*prepared.Load()).To(Equal(test.want), name)
		})
	}
}

func TestOneLostProbeIsNoFault(t *testing.T) {
	for _, address := range []string{first, clusterIP, entry} {
		g, path, prober := NewWithT(t), followSite(t), proberOf(t, nil)
		var lost atomic.Bool
		send := prober.Send
		prober.Routed, prober.Send = true, func(ctx context.Context, from string, request agent.Request) agent.Response {
			if strings.HasPrefix(request.Address, address) && !lost.Swap(true) {
				return silent
			}
			return send(ctx, from, request)
		}
		g.Expect(prober.Run(t.Context(), path)).To(Succeed())
		g.Expect(lost.Load()).To(BeTrue())
		g.Expect(path.Result().Findings).To(BeEmpty(), address)
	}
}

func TestAControlThatAnswersOrCannotStart(t *testing.T) {
	const cluster = "the cluster's"
	failing := func(check result.Check, from string) []result.Spec {
		return []result.Spec{{Stage: result.StagePod, Check: check, Paths: []result.Path{{From: from, To: "windows-1", Outcome: result.Lossy}}}}
	}
	for name, test := range map[string]struct {
		reply   agent.Response
		control error
		specs   []result.Spec
		want    string
	}{
		"the path loses packets":        {silent, nil, failing(result.CheckLoss, "linux-1"), cluster},
		"another path does":             {silent, nil, failing(result.CheckLoss, "linux-2"), "bad-replica"},
		"only UDP is dropped":           {silent, nil, failing(result.CheckUDP, "linux-1"), "bad-replica"},
		"no sandbox, and silence":       {silent, ErrNoSandbox, nil, cluster},
		"no sandbox, and a closed port": {refused, ErrNoSandbox, nil, "bad-replica"},
	} {
		g, path, prober := NewWithT(t), followSite(t), proberOf(t, replies{first: test.reply})
		prober.Control = func(context.Context, string) (string, error) { return strings.TrimSuffix(control, ":"), test.control }
		prober.TestCluster = func(context.Context, result.Stage, ...string) ClusterResult {
			return ClusterResult{Specs: test.specs, Errors: []result.Finding{{ID: cluster}}}
		}
		g.Expect(prober.Run(t.Context(), path)).To(Succeed())
		g.Expect(path.Result().Findings).To(ConsistOf(HaveField("ID", test.want)), name)
	}
}

func TestAServiceThatKeepsFailingLeavesNoNoteOfTheTryThatWasCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, path, prober := NewWithT(t), followSite(t), proberOf(t, replies{clusterIP: silent})
		prober.Waits, _ = waits.New(nil)
		g.Expect(prober.Run(t.Context(), path)).To(Succeed())
		g.Expect(path.Result()).To(And(HaveField("Findings", HaveLen(1)), HaveField("Notes", BeEmpty())))
	})
}

func TestAServiceThatBeginsToWorkGetsOnlyAWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, path, prober := NewWithT(t), followSite(t), proberOf(t, replies{clusterIP: silent})
		broken, sound, programmed := prober.Send, proberOf(t, nil).Send, time.Now().Add(15*time.Second)
		prober.Waits, _ = waits.New(nil)
		prober.Send = func(ctx context.Context, from string, request agent.Request) agent.Response {
			if time.Now().Before(programmed) {
				return broken(ctx, from, request)
			}
			return sound(ctx, from, request)
		}
		prober.TestCluster = func(ctx context.Context, _ result.Stage, _ ...string) ClusterResult {
			<-ctx.Done()
			return ClusterResult{}
		}
		g.Expect(prober.Run(t.Context(), path)).To(Succeed())
		g.Expect(path.Result().Findings).To(ConsistOf(And(HaveField("ID", "kube-proxy-slow-sync"), HaveField("Severity", result.SeverityWarning))))
		g.Expect(path.Hop(result.HopService).State).To(Equal(result.HopOK))
	})
}
