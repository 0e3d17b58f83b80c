package diagnose

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

func TestTheAccountOfCalicosPluginIsReviewedOnceItIsRefused(t *testing.T) {
	g, snapshot := NewWithT(t), &Snapshot{}
	g.Expect(snapshot.Needs().AccessReviews).To(BeEmpty())
	snapshot.Events = []corev1.Event{{Message: `pods "web" is forbidden: User "system:serviceaccount:calico-system:calico-cni-plugin" cannot get resource "pods"`}}
	snapshot.AccessReviews = snapshot.Needs().AccessReviews
	for i, review := range snapshot.AccessReviews {
		snapshot.AccessReviews[i].Allowed = review.Access.Resource != "namespaces"
	}
	g.Expect(Findings(snapshot)).To(ContainElement(And(
		HaveField("ID", "calico-rbac-missing-verbs"), HaveField("Fix", ContainSubstring("--serviceaccount calico-system:calico-cni-plugin")))))
}
