package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTextMasksSecrets(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]string{
		`login password=hunter2 user=bob`:                       `login password=[redacted] user=bob`,
		`DB_PASSWORD: hunter`:                                   `DB_PASSWORD: [redacted]`,
		`  token: hunter`:                                       `  token: [redacted]`,
		`{"aadClientSecret": "two words", "tenant": "t"}`:       `{"aadClientSecret": "[redacted]", "tenant": "t"}`,
		`msg="got {\"token\":\"abc def\",\"n\":1}"`:             `msg="got {\"token\":\"[redacted]\",\"n\":1}"`,
		`Authorization: Bearer abcdefgh1234`:                    `Authorization: Bearer [redacted]`,
		`Authorization: Basic Ym9iOmh1bnRlcg==`:                 `Authorization: Basic [redacted]`,
		`kubeadm join 192.0.2.1:6443 --token hunter --v 2`:      `kubeadm join 192.0.2.1:6443 --token [redacted] --v 2`,
		`["server","--agent-token","hunter","--cni","calico"]`:  `["server","--agent-token","[redacted]","--cni","calico"]`,
		`dial postgres://bob:hun@ter@db:5432/x`:                 `dial postgres://bob:[redacted]@db:5432/x`,
		`https://a.example/b?sv=1&sig=AbC%3D&se=2`:              `https://a.example/b?sv=1&sig=[redacted]&se=2`,
		`saw eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2ln here`:     `saw [redacted] here`,
		`the password is hunter22`:                              `the password is [redacted]`,
		`ConvertTo-SecureString 'hun ter' -AsPlainText`:         `ConvertTo-SecureString '[redacted]' -AsPlainText`,
		`secretName=password=hunter`:                            `secretName=password=[redacted]`,
		"- name: API_KEY\n  value: hunter\n":                    "- name: API_KEY\n  value: [redacted]\n",
		"client-key-data: aHVudGVy":                             "client-key-data: [redacted]",
		"a\n-----BEGIN EC PRIVATE KEY-----\nAAAA\nBBBB, cut of": "a\n[redacted]",
	} {
		g.Expect(Text(text)).To(Equal(want))
		g.Expect(Text(want)).To(Equal(want))
	}
}

func TestTextKeepsTheSenseOfErrors(t *testing.T) {
	for _, text := range []string{
		`open /var/run/secrets/kubernetes.io/serviceaccount/token: The system cannot find the path specified.`,
		`failed to authorize: failed to fetch anonymous token: unexpected status: 403 Forbidden`,
		`MountVolume.SetUp failed for volume "certs" : secret "memberlist" not found`,
		`--token-file=/etc/token --authorization-mode=Node,RBAC --enable-bootstrap-token-auth --v=2`,
		`automountServiceAccountToken: false`,
		`pull access denied: server message: insufficient_scope: authorization failed`,
		`failed to pull "registry.example/app@sha256:0123"`,
	} {
		NewWithT(t).Expect(Text(text)).To(Equal(text))
	}
}

func TestObjectKeepsOnlyWhatBearsOnTheNetwork(t *testing.T) {
	g := NewWithT(t)
	type snapshot struct {
		Pod       corev1.Pod
		ConfigMap corev1.ConfigMap
		Event     corev1.Event
	}
	original := snapshot{
		Pod: corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{
				"example.com/note": "planted-1",
				"kubectl.kubernetes.io/last-applied-configuration": `{"x":"planted-2"}`,
				"rke2.io/node-args":                  `["server","--token","planted-3","--cni","calico"]`,
				"rke2.io/node-env":                   `{"RKE2_CNI":"flannel","RKE2_TOKEN":"planted-4"}`,
				"flannel.alpha.coreos.com/public-ip": "192.0.2.7",
			}},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{
				Command: []string{"sh", "-c", "run --password planted-5"},
				Args:    []string{"--api-key=planted 6", "--secret", "planted-7", "--enable-dsr=true"},
				Env: []corev1.EnvVar{
					{Name: "GREETING", Value: "planted-8"},
					{Name: "CALICO_TOKEN", Value: "planted-9"},
					{Name: "KUBE_NETWORK", Value: "vxlan0"},
				},
			}}},
		},
		ConfigMap: corev1.ConfigMap{
			Data:       map[string]string{"net-conf.json": `{"VNI": 4096, "PSK": "planted-10"}`, "other": "planted-11"},
			BinaryData: map[string][]byte{"blob": []byte("x")},
		},
		Event: corev1.Event{Message: "could not log in with planted-9"},
	}
	redacted, err := Object(original)
	g.Expect(err).NotTo(HaveOccurred())
	encoded, err := json.Marshal(redacted)
	g.Expect(err).NotTo(HaveOccurred())
	text := string(encoded)
	g.Expect(text).NotTo(ContainSubstring("planted"))
	g.Expect(text).NotTo(ContainSubstring("blob"))
	for _, kept := range []string{`--cni\",\"calico`, `RKE2_CNI\":\"flannel`, "192.0.2.7", "--enable-dsr=true", "vxlan0", "4096", "GREETING"} {
		g.Expect(string(encoded)).To(ContainSubstring(kept), kept)
	}
	g.Expect(original.ConfigMap.Data["other"]).To(Equal("planted-11"), "the original was changed")
	again, err := Object(redacted)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again).To(BeComparableTo(redacted))
}

func TestListNoticesEveryKindOfEdit(t *testing.T) {
	running := func(container corev1.Container) corev1.Pod {
		return corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}
	}
	for name, pod := range map[string]corev1.Pod{
		"a variable":        running(corev1.Container{Env: []corev1.EnvVar{{Name: "GREETING", Value: "planted"}}}),
		"a joined flag":     running(corev1.Container{Args: []string{"--api-key=planted"}}),
		"a flag's value":    running(corev1.Container{Args: []string{"--secret", "planted"}}),
		"a list's text":     running(corev1.Container{Command: []string{"run --password planted"}}),
		"an annotation":     {ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"example.com/note": "planted"}}},
		"managed fields":    {ObjectMeta: metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "planted"}}}},
		"an earlier secret": {Status: corev1.PodStatus{Message: "refused planted-earlier"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			NewWithT(t).Expect(Object(map[string]string{"token": "planted-earlier"})).Error().NotTo(HaveOccurred())
			pods := append(make([]corev1.Pod, 450), *pod.DeepCopy())
			redacted, err := List(pods)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(redacted).To(HaveLen(len(pods)))
			g.Expect(redacted[450].String()).NotTo(ContainSubstring("planted"))
			g.Expect(cmp.Equal(pods[450], pod)).To(BeTrue(), "the original was changed")
			again, err := List(redacted)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(&again[0]).To(BeIdenticalTo(&redacted[0]))
		})
	}
}

func FuzzText(f *testing.F) {
	f.Add(`{"token": "a", --secret b}`)
	f.Fuzz(func(t *testing.T, context string) {
		got := Text(context + "\n\npassword=planted-value\n")
		NewWithT(t).Expect(strings.Contains(got, "password=planted-value\n") && !strings.Contains(context, "planted")).To(BeFalse(), "after %q the password is left in %q", context, got)
	})
}
