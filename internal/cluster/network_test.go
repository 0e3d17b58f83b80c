package cluster

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// daemon is a DaemonSet, the ConfigMap that it mounts, and a pod for each image.
type daemon struct {
	name, os, container string
	images, command     []string
	config              map[string]string
	ready               int32
}

func (d daemon) objects() []runtime.Object {
	meta := metav1.ObjectMeta{Name: d.name, Namespace: "kube-system", Labels: map[string]string{"app": d.name}}
	set := &appsv1.DaemonSet{ObjectMeta: meta, Status: appsv1.DaemonSetStatus{DesiredNumberScheduled: int32(len(d.images)), NumberReady: d.ready}}
	set.Spec.Selector = &metav1.LabelSelector{MatchLabels: meta.Labels}
	set.Spec.Template.Spec = corev1.PodSpec{
		HostNetwork: true, NodeSelector: map[string]string{corev1.LabelOSStable: d.os},
		Containers: []corev1.Container{{Name: d.container, Image: "not-rolled-out:v9", Command: d.command}},
		Volumes: []corev1.Volume{{VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: d.name}},
		}}},
	}
	objects := []runtime.Object{set, &corev1.ConfigMap{ObjectMeta: meta, Data: d.config}}
	for _, image := range d.images {
		meta.Name += "x"
		objects = append(objects, &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: d.container, Image: image}}}})
	}
	return objects
}

func clusterRunning(daemons ...daemon) (*Cluster, *fake.Clientset) {
	objects := []runtime.Object{&corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name: "a", Annotations: map[string]string{"flannel.alpha.coreos.com/backend-type": "host-gw"},
	}}}
	for _, d := range daemons {
		objects = append(objects, d.objects()...)
	}
	pool := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "crd.projectcalico.org/v1", "kind": "IPPool", "metadata": map[string]any{"name": "default"},
		"spec": map[string]any{"vxlanMode": "CrossSubnet", "ipipMode": "Never"},
	}}
	lists := map[schema.GroupVersionResource]string{{Group: "crd.projectcalico.org", Version: "v1", Resource: "ippools"}: "IPPoolList"}
	client := fake.NewClientset(objects...)
	return &Cluster{Client: client, Dynamic: dynamicfake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), lists, pool)}, client
}

func TestReadNetwork(t *testing.T) {
	some := []string{"image:v1"}
	for name, test := range map[string]struct {
		daemons []daemon
		want    Network
	}{
		"flannel, repackaged for Windows": {[]daemon{
			{name: "kube-flannel-ds", container: "kube-flannel", images: []string{"mirror:5000/flannel:v0.28.4"}},
			{name: "kube-flannel-ds-windows", container: "kube-flannel", images: []string{
				"sigwindowstools/flannel:v0.28.4-hostprocess", "windows-host-process-containers-base-image:v1.0.0",
			}},
			{name: "calico-node", container: "calico-node"},
			{name: "kube-proxy", images: some, command: []string{"--config=/c", "--proxy-mode=ipvs"}, config: map[string]string{"config.conf": "ipvs:\n  mode: x\nmode: \"nftables\"\n"}},
			{name: "kube-proxy-windows", os: "windows", images: some},
		}, Network{result.CNI{Name: "flannel", Version: "v0.28.4", Mode: "host-gw"}, "nftables, kernelspace on Windows"}},
		"calico during an upgrade": {[]daemon{
			{name: "calico-node", container: "calico-node", images: []string{"calico/node:v3.31.0", "calico/node:v3.32.0-rc1@sha256:00"}},
			{name: "kube-proxy", images: some, command: []string{"kube-proxy", "--proxy-mode", "ipvs"}},
		}, Network{result.CNI{Name: "calico", Version: "v3.31.0, v3.32.0-rc1", Mode: "vxlan-cross-subnet"}, "ipvs"}},
		"antrea by digest": {[]daemon{
			{name: "antrea-agent", container: "antrea-agent", images: []string{"antrea@sha256:ab"}, config: map[string]string{"antrea-agent.conf": "#tunnelType: stt\n"}},
			{name: "kube-proxy", images: some, command: []string{"--config=/c"}, config: map[string]string{"config.conf": `mode: ""`}},
		}, Network{result.CNI{Name: "antrea", Version: "sha256:ab", Mode: "geneve"}, "default"}},
		"annotations that Flannel left behind": {nil, Network{}},
		"a DaemonSet that Calico left behind": {[]daemon{
			{name: "calico-node", container: "calico-node", images: some},
			{name: "kube-flannel-ds", container: "kube-flannel", images: some, ready: 1},
		}, Network{CNI: result.CNI{Name: "flannel", Version: "v1", Mode: "host-gw"}}},
	} {
		c, _ := clusterRunning(test.daemons...)
		NewWithT(t).Expect(c.ReadNetwork(t.Context())).To(BeIdenticalTo(test.want), name)
	}
}

func TestReadNetworkGuessesNoVersionWithoutThePods(t *testing.T) {
	c, client := clusterRunning(daemon{name: "kube-flannel-ds", container: "kube-flannel", images: []string{"flannel:v0.28.4"}})
	client.PrependReactor("list", "pods", func(clienttesting.Action) (bool, runtime.Object, error) { return true, nil, errors.New("forbidden") })
	got, want := c.ReadNetwork(t.Context()).CNI, (result.CNI{Name: "flannel", Mode: "host-gw"})
	NewWithT(t).Expect(got).To(BeIdenticalTo(want))
}

func TestK3sRunsFlannelWithNoDaemonSet(t *testing.T) {
	g := NewWithT(t)
	c, client := clusterRunning()
	node, err := client.CoreV1().Nodes().Get(t.Context(), "a", metav1.GetOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	node.Status.NodeInfo.KubeletVersion = "v1.33.4+k3s1"
	g.Expect(client.CoreV1().Nodes().Update(t.Context(), node, metav1.UpdateOptions{})).Error().NotTo(HaveOccurred())
	g.Expect(c.ReadNetwork(t.Context()).CNI).To(Equal(result.CNI{Name: "flannel", Mode: "host-gw"}))
}
