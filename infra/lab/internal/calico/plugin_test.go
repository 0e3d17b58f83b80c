package calico

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"
)

func TestAdmitFollowsTheObjects(t *testing.T) {
	g := NewWithT(t)
	const endpoint = `controlPlaneEndpoint: 192.0.2.1:6443\n`
	for _, c := range []struct{ kubeadm, strict, want string }{
		{"clusterName: a", "true", "host must be a URL"},
		{`controlPlaneEndpoint: \"\"`, "true", "host must be a URL"},
		{endpoint, "false", "strict affinity"},
		{endpoint, "", "strict affinity"},
		{endpoint, "true", "<nil>"},
	} {
		texts := []string{`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"kube-system","name":"kubeadm-config"},"data":{"ClusterConfiguration":"` + c.kubeadm + `"}}`}
		if c.strict != "" {
			texts = append(texts, `{"apiVersion":"crd.projectcalico.org/v1","kind":"IPAMConfig","metadata":{"name":"default"},"spec":{"strictAffinity":`+c.strict+`}}`)
		}
		var objects []runtime.Object
		for _, text := range texts {
			object := &unstructured.Unstructured{}
			g.Expect(object.UnmarshalJSON([]byte(text))).To(Succeed())
			objects = append(objects, object)
		}
		g.Expect(fmt.Sprint(admit(t.Context(), fake.NewSimpleDynamicClient(runtime.NewScheme(), objects...)))).To(ContainSubstring(c.want), "%+v", c)
	}
}
