package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/causes"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/errorparse"
	"github.com/hybrid-e2e/hybrid-e2e/internal/nearest"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// This file has the hop of an application's pods.

const reasonWrongOS = "PodOSNotSupported"

func isCurrent(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && (!cluster.PodEnded(pod) || pod.Status.Reason == reasonWrongOS)
}

// podsIn leaves out the pods that have ended, and those of runs.
func (v *view) podsIn(namespace string) []*corev1.Pod {
	if v.inNamespace == nil {
		v.inNamespace = map[string][]*corev1.Pod{}
		for i := range v.Pods {
			if pod := &v.Pods[i]; isCurrent(pod) && pod.Labels[cluster.RunLabel] == "" {
				v.inNamespace[pod.Namespace] = append(v.inNamespace[pod.Namespace], pod)
			}
		}
	}
	return v.inNamespace[namespace]
}

func readyPods(pods []*corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !cluster.PodReady(pod) })
}

func podNames(pods []*corev1.Pod) string {
	names := make([]string, len(pods))
	for i, pod := range pods {
		names[i] = pod.Name + " on " + pod.Spec.NodeName
	}
	return listOf(names)
}

func stateOf(pod *corev1.Pod) string {
	for _, status := range cluster.ContainerStatuses(pod) {
		if ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); ended != nil && ended.ExitCode != 0 && !status.Ready {
			state := fmt.Sprintf("%s; its container %s ended with status %d", cluster.PodState(pod), status.Name, ended.ExitCode)
			if code := errorparse.Parse(state, "").Code; code.Name != "" {
				state += " (" + code.String() + ")"
			}
			return state
		}
	}
	return cluster.PodState(pod)
}

// A workload is a Deployment, a StatefulSet or a DaemonSet.
type workload struct {
	kind      string
	meta      *metav1.ObjectMeta
	selector  *metav1.LabelSelector
	podLabels map[string]string
	wanted    int32
}

func (v *view) workloadsIn(namespace string) (all []workload) {
	for i := range v.Deployments {
		w := &v.Deployments[i]
		all = append(all, workload{"Deployment", &w.ObjectMeta, w.Spec.Selector, w.Spec.Template.Labels, *cmp.Or(w.Spec.Replicas, new(int32(1)))})
	}
	for i := range v.StatefulSets {
		w := &v.StatefulSets[i]
		all = append(all, workload{"StatefulSet", &w.ObjectMeta, w.Spec.Selector, w.Spec.Template.Labels, *cmp.Or(w.Spec.Replicas, new(int32(1)))})
	}
	for i := range v.DaemonSets {
		w := &v.DaemonSets[i]
		all = append(all, workload{"DaemonSet", &w.ObjectMeta, w.Spec.Selector, w.Spec.Template.Labels, w.Status.DesiredNumberScheduled})
	}
	return slices.DeleteFunc(all, func(w workload) bool { return w.meta.Namespace != namespace })
}

// ownerOf returns an empty kind for a pod that no workload has made.
func ownerOf(pod *corev1.Pod) (kind string, meta *metav1.ObjectMeta) {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return "", nil
	}
	name, ofDeployment := strings.CutSuffix(owner.Name, "-"+pod.Labels["pod-template-hash"])
	if kind = strings.ToLower(owner.Kind); ofDeployment {
		kind = "deployment"
	} else if kind != "statefulset" && kind != "daemonset" {
		return "", nil
	}
	return kind, &metav1.ObjectMeta{Namespace: pod.Namespace, Name: name}
}

func (d *diagnosis) withoutPods(w workload) *draft {
	resource := strings.ToLower(w.kind)
	found := d.report("workload-has-no-pods").quote(w.kind+" "+fullName(w.meta), "wants %d pods, and has none", w.wanted).fixWith(d.kubectlOn("describe", resource, w.meta))
	for i := range d.Events {
		if event := &d.Events[i]; event.Reason == "FailedCreate" && event.Namespace == w.meta.Namespace && strings.HasPrefix(event.InvolvedObject.Name, w.meta.Name) {
			found.quote(eventSource(event), "%s", event.Message)
		}
	}
	if w.wanted == 0 && w.kind != "DaemonSet" {
		found.fixWith(d.kubectlOn("scale", resource, w.meta, "--replicas", "1"))
	}
	return found
}

// followWorkload also follows the Services that select the pods.
func (p *AppPath) followWorkload(w workload) {
	d := p.d
	selector, err := metav1.LabelSelectorAsSelector(w.selector)
	pods := slices.DeleteFunc(slices.Clone(d.podsIn(w.meta.Namespace)), func(pod *corev1.Pod) bool { return err != nil || !selector.Matches(labels.Set(pod.Labels)) })
	if len(pods) == 0 && d.listedIn(w.meta.Namespace, Pods) {
		p.breaks(result.HopPod, d.withoutPods(w))
	}
	p.followWaysTo(pods)
}

// followWaysTo follows the Services that select the pods, or else the ports that they declare.
func (p *AppPath) followWaysTo(pods []*corev1.Pod) {
	d, app := p.d, p.d.App
	var ways []way
	for i := range d.Services {
		if service := &d.Services[i]; slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return selects(service, pod) }) {
			ways = append(ways, p.waysInto(service)...)
		}
	}
	if len(ways) > 0 || p.Broken() {
		p.followServices(ways, pods)
		return
	}
	p.Set(result.HopService, result.HopSkipped, "none selects these pods")
	if p.followPods(pods); p.Broken() || len(pods) == 0 {
		return
	}
	for _, declared := range declaredPorts(pods[0]) {
		port := corev1.ServicePort{Name: declared.Name, Port: declared.ContainerPort, TargetPort: intstr.FromInt32(declared.ContainerPort)}
		route := AppRoute{Host: app.Host, Path: cmp.Or(app.Path, "/"), HTTP: speaksHTTP(port) || app.Host+app.Path != ""}
		for _, pod := range readyPods(pods) {
			route.Backends = append(route.Backends, AppBackend{pod, pod.Status.PodIP, int(port.Port)})
		}
		p.Routes = append(p.Routes, route)
	}
}

// followPods lets a pod that is merely starting pass, while another is ready.
func (p *AppPath) followPods(pods []*corev1.Pod) {
	const mostDiagnosed = 5
	ready := readyPods(pods)
	unready := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool {
		// A workload has made another in the place of one that was turned away.
		return cluster.PodReady(pod) || cluster.PodEnded(pod) && len(ready) > 0
	})
	for _, pod := range unready[:min(len(unready), mostDiagnosed)] {
		if finding, known := p.d.causeOfPod(pod); known {
			finding.Evidence = append(finding.Evidence, result.Evidence{Source: "the application's pods", Text: fmt.Sprintf("%d of %d are ready", len(ready), len(ready)+len(unready))})
			p.Break(result.HopPod, finding)
			return
		}
	}
	switch {
	case len(unready) > 0 && len(ready) == 0:
		p.breaks(result.HopPod, p.d.notRunning(unready[0]))
	case len(unready) > 0:
		p.Set(result.HopPod, result.HopOK, "ready: %s; still starting: %s", podNames(ready), podNames(unready))
	case len(ready) > 0:
		p.Set(result.HopPod, result.HopOK, "ready: %s", podNames(ready))
	default:
		p.Set(result.HopPod, result.HopSkipped, "no pod was read")
	}
}

func (d *diagnosis) notRunning(pod *corev1.Pod) *draft {
	found := d.report(idPodNotRunning).on(pod.Spec.NodeName).quote(podSource(pod), "%s", stateOf(pod))
	if events := d.events("Pod", &pod.ObjectMeta); len(events) > 0 {
		found.quote(eventSource(events[0]), "%s", events[0].Message)
	}
	if strings.Contains(stateOf(pod), "ended with") {
		return found.fixWith(d.kubectlOn("logs", "pod", &pod.ObjectMeta, "--all-containers", "--previous"))
	}
	return found.fixWith(d.kubectlOn("describe", "pod", &pod.ObjectMeta))
}

// causeOfPod runs every rule as if the pod were a run's own. It knows no cause for a pod that shows no error.
func (d *diagnosis) causeOfPod(pod *corev1.Pod) (finding result.Finding, known bool) {
	narrow := *d.Snapshot
	narrow.Run = &Run{Namespace: pod.Namespace}
	narrow.Pods = slices.DeleteFunc(slices.Clone(d.Pods), func(other corev1.Pod) bool { return other.Namespace == pod.Namespace && other.Name != pod.Name })
	unready := d.unreadyNodesOf(pod)
	for _, finding := range Findings(&narrow) {
		quotesPod := slices.ContainsFunc(finding.Evidence, func(e result.Evidence) bool { return strings.HasSuffix(e.Source, " "+fullName(&pod.ObjectMeta)) })
		saysWhyNoNode := d.lacksWindowsNode(pod) && pod.Spec.NodeName == "" &&
			(finding.ID == IDNoWindowsNode || finding.Severity == result.SeverityError && causes.Get(finding.ID).Stage == result.StageNodes)
		onItsNode := slices.ContainsFunc(finding.Nodes, func(node string) bool { return slices.Contains(unready, node) })
		if finding.Severity == result.SeverityError && quotesPod || onItsNode || saysWhyNoNode {
			return d.withPatch(finding, pod), true
		}
	}
	if pod.Status.Reason == reasonWrongOS {
		return d.withPatch(d.report("pod-os-mismatch").on(pod.Spec.NodeName).quote(podSource(pod), "%s", pod.Status.Message).finished(), pod), true
	}
	if found := d.podKeptOut(pod); found != nil {
		found.Confidence = result.Confirmed
		return found.finished(), true
	}
	if cluster.ContainerFails(pod) || strings.Contains(stateOf(pod), "ended with") {
		return d.notRunning(pod).finished(), true
	}
	return finding, false
}

// unreadyNodesOf returns the pod's node, or until it has one those that it asks for. It is nil if one of them is ready.
func (v *view) unreadyNodesOf(pod *corev1.Pod) (names []string) {
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	for i := range v.Nodes {
		node := &v.Nodes[i]
		if wanted, _ := affinity.Match(node); node.Name != pod.Spec.NodeName && (pod.Spec.NodeName != "" || !wanted) {
			continue
		}
		if notReady(node) == nil {
			return nil
		}
		names = append(names, node.Name)
	}
	return names
}

func (v *view) lacksWindowsNode(pod *corev1.Pod) bool {
	return v.listed(Nodes) && len(v.windowsNodes) == 0 && cluster.MeantForWindows(&pod.Spec)
}

// podKeptOut finds what the text rules leave to an application's owner: its scheduling, its volumes and its probes.
func (d *diagnosis) podKeptOut(pod *corev1.Pod) (found *draft) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			found = d.unscheduled(pod, condition.Message)
		}
	}
	ids := map[string]string{"Unhealthy": "probe-fails", "FailedMount": "volume-not-mounted", "FailedAttachVolume": "volume-not-mounted"}
	for _, event := range d.events("Pod", &pod.ObjectMeta) {
		if id := ids[event.Reason]; id != "" && found == nil {
			found = d.report(id).on(pod.Spec.NodeName).quote(podSource(pod), "%s", stateOf(pod))
			// An exec probe's message holds the application's own output, which doctor was not asked for.
			if d.App != nil {
				found.quote(eventSource(event), "%s", event.Message)
			}
			if kind, owner := ownerOf(pod); kind != "" {
				found.fixWith(comment(found.Fix), d.kubectlOn("edit", kind, owner))
			}
		}
	}
	if found != nil {
		found.Confidence = result.Likely
	}
	return found
}

func (d *diagnosis) unscheduled(pod *corev1.Pod, message string) *draft {
	found := d.report("pod-not-scheduled").quote(podSource(pod), "is Pending: %s", message)
	if d.lacksWindowsNode(pod) {
		// No other selector would help.
		return found.quote("Nodes", "none runs Windows")
	}
	for _, key := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
		var values []string
		for i := range d.Nodes {
			values = append(values, d.Nodes[i].Labels[key])
		}
		if values = sortedSet(values); !d.listed(Nodes) || slices.Contains(values, pod.Spec.NodeSelector[key]) {
			continue
		}
		found.quote("its nodeSelector", "wants %s=%s, and the nodes have %s", key, pod.Spec.NodeSelector[key], cmp.Or(listOf(values), "no such label"))
		var value *string
		if len(values) > 0 {
			value = new(nearest.To(pod.Spec.NodeSelector[key], values))
		}
		return found.fixWith(cmp.Or(d.selectNodes(pod, map[string]*string{key: value}), found.Fix))
	}
	return found
}

// selectNodes changes keys of the nodeSelector of the pod's workload, and removes those that are nil. It is "" if the pod has no workload.
func (v *view) selectNodes(pod *corev1.Pod, changes map[string]*string) string {
	kind, owner := ownerOf(pod)
	if kind == "" {
		return ""
	}
	return v.patch(kind, owner, `{"spec":{"template":{"spec":{"nodeSelector":`+toJSON(changes)+`}}}}`)
}

var (
	releaseTag = regexp.MustCompile(`ltsc20\d\d`)
	releaseOf  = map[int]string{17763: "ltsc2019", 20348: "ltsc2022", 26100: "ltsc2025"}
)

func onWindowsBuildOf(node *corev1.Node) map[string]*string {
	selector := map[string]*string{corev1.LabelOSStable: new(string(result.Windows))}
	if build := node.Labels[corev1.LabelWindowsBuild]; build != "" {
		selector[corev1.LabelWindowsBuild] = &build
	}
	return selector
}

// withPatch gives a pod on the wrong node the command that moves it, or if no node fits, that gives it its node's image.
func (d *diagnosis) withPatch(finding result.Finding, pod *corev1.Pod) result.Finding {
	kind, owner := ownerOf(pod)
	if kind == "" || !slices.Contains([]string{idStrayPod, idPlatformMismatch, idBuildMismatch, "pod-os-mismatch"}, finding.ID) {
		return finding
	}
	node := cmp.Or(d.nodes[pod.Spec.NodeName], &corev1.Node{})
	container := pod.Spec.Containers[max(0, slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return releaseTag.MatchString(c.Image) }))]
	release, ownRelease := releaseTag.FindString(container.Image), releaseOf[cluster.WindowsBuild(node)]
	fits := slices.IndexFunc(d.windowsNodes, func(n *corev1.Node) bool { return release != "" && releaseOf[cluster.WindowsBuild(n)] == release })
	switch {
	case fits >= 0 && release != ownRelease:
		finding.Fix = d.selectNodes(pod, onWindowsBuildOf(d.windowsNodes[fits]))
	case release != "" && ownRelease != "" && release != ownRelease:
		finding.Fix = d.kubectlOn("set image", kind, owner, container.Name+"="+releaseTag.ReplaceAllString(container.Image, ownRelease)) + "\n" +
			d.selectNodes(pod, onWindowsBuildOf(node))
	case !cluster.IsWindows(node) && cluster.MeantForWindows(&pod.Spec):
		finding.Fix = d.selectNodes(pod, onWindowsBuildOf(node))
	case cluster.IsWindows(node) && finding.ID != idBuildMismatch:
		finding.Fix = d.selectNodes(pod, map[string]*string{corev1.LabelOSStable: new(string(result.Linux)), corev1.LabelWindowsBuild: nil})
	}
	return finding
}
