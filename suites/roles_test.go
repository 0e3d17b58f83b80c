package suites

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/yaml"
)

func TestThePublishedRolesGrantWhatExtendedSpecsDeclare(t *testing.T) {
	g := NewWithT(t)
	var granted []rbacv1.PolicyRule
	for _, path := range []string{"../deploy/rbac.yaml", "../deploy/rbac-extended.yaml"} {
		text, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		for document := range strings.SplitSeq(string(text), "\n---") {
			var role rbacv1.ClusterRole
			g.Expect(yaml.Unmarshal([]byte(document), &role)).To(Succeed(), path)
			granted = append(granted, role.Rules...)
		}
	}
	for _, spec := range All() {
		covered, missing := validation.Covers(granted, spec.Permissions)
		if !covered {
			t.Errorf("%s also needs %+v", spec.Name(), missing)
		}
	}
}
