package components

import (
	"encoding/json"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func deployment(namespace, name, image string, args ...string) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: appsv1.DeploymentSpec{Replicas: new(int32(2))}}
	d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: image, Args: args}}
	return d
}

func objects() []runtime.Object {
	flannel := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-flannel", Name: "kube-flannel-ds"}}
	flannel.Spec.Template.Spec = corev1.PodSpec{
		HostNetwork: true,
		Volumes:     []corev1.Volume{{VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "cfg"}}}}},
		Containers: []corev1.Container{{
			Name: "kube-flannel", Image: "mirror.example/flannel:v0.28.4", Command: []string{"flanneld", "--ip-masq", "--iface", "eth0", "--iface=eth1", "--etcd-password", "planted-1"},
			Env: []corev1.EnvVar{{Name: "LOG_LEVEL", Value: "debug"}, {Name: "API_TOKEN", Value: "planted-2"}, {Name: "EXTRA", Value: "planted-3"}},
		}},
	}
	return []runtime.Object{
		flannel,
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-flannel", Name: "cfg"}, Data: map[string]string{
			"net-conf.json":   "{\n\t\"Backend\": {\"Type\": \"vxlan\", \"Port\": 4789, \"PSK\": \"planted-4\"}, \"Routes\": [\"10.0.0.0/8\"]\n}",
			"kubeconfig.conf": "server: https://planted-5.example",
		}},
		&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: "kube-proxy-planted-6", Labels: map[string]string{"component": "kube-proxy"}},
			Spec: corev1.PodSpec{NodeName: "planted-6", HostNetwork: true, Containers: []corev1.Container{
				{Name: "kube-proxy", Image: "rancher/hardened-kubernetes:v1.34.3", Args: []string{"--hostname-override=planted-6"}},
			}},
		},
		&networkingv1.IngressClass{ObjectMeta: metav1.ObjectMeta{Name: "nginx", Annotations: map[string]string{"meta.helm.sh/release-namespace": "edge"}}},
		deployment("edge", "nginx", "registry.example/ingress-nginx/controller:v1.13.0@sha256:ab", "--watch-namespace=planted-7", "--default-ssl-certificate=planted-8/tls", "--publish-service=edge/nginx"),
		deployment("kube-system", "rke2-coredns", "rancher/hardened-coredns:v1.12.1"),
		deployment("metallb-system", "controller", "quay.example/metallb/controller:v0.15.2"),
		deployment("kube-system", "metrics-server", "metrics-server:v0.8.0"),
		deployment("planted-9", "coredns", "coredns/coredns:1.12.1"), deployment("planted-9", "traefik", "traefik:v3"),
	}
}

func TestTheNetworkIsRecordedWithNoSecretAndNoTenant(t *testing.T) {
	g := NewWithT(t)
	found, unread := Read(t.Context(), &cluster.Cluster{Client: fake.NewClientset(objects()...)})
	var titles []string
	for _, component := range found {
		titles = append(titles, string(component.Role)+" "+component.Title())
	}
	g.Expect(unread).To(BeEmpty())
	g.Expect(titles).To(HaveExactElements("cni ConfigMap kube-flannel/cfg", "cni DaemonSet kube-flannel/kube-flannel-ds", "dns Deployment kube-system/rke2-coredns",
		"ingress Deployment edge/nginx", "kube-proxy Pod kube-system/kube-proxy", "loadbalancer Deployment metallb-system/controller"))
	setting := func(name, value string) result.Setting { return result.Setting{Name: name, Value: value} }
	g.Expect(found[0].Settings).To(ContainElements(setting("net-conf.json: Backend.Port", "4789"), setting("net-conf.json: Routes[0]", "10.0.0.0/8")))
	g.Expect(found[1].Containers[0].Flags).To(ContainElements(setting("--ip-masq", "true"), setting("--iface", "eth0, eth1")))
	g.Expect(found[1].Containers[0].Env).To(ContainElement(setting("LOG_LEVEL", "debug")))
	g.Expect(found[3].Containers[0].Flags).To(ContainElement(setting("--publish-service", "edge/nginx")))
	g.Expect(json.Marshal(found)).NotTo(ContainSubstring("planted"))
}

func TestWhatMayNotBeReadIsNamed(t *testing.T) {
	client := fake.NewClientset(objects()...)
	client.PrependReactor("list", "deployments", func(clienttesting.Action) (bool, runtime.Object, error) { return true, nil, errors.New("forbidden") })
	found, unread := Read(t.Context(), &cluster.Cluster{Client: client})
	NewWithT(t).Expect(found).To(HaveLen(3))
	NewWithT(t).Expect(unread).To(HaveExactElements("Deployment"))
}

func FuzzSettings(f *testing.F) {
	f.Add("a: &x [*x, {b: ~}]")
	f.Add(`{"plugins": [{"mtu": __CNI_MTU__}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		NewWithT(t).Expect(len(settingsOf(map[string]string{"config": text}, ""))).To(BeNumerically("<=", maxSettings))
	})
}
