package suites

import (
	"os"
	"strings"
	"testing"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/yaml"
)

func TestThePublishedRolesGrantWhatSpecsNeed(t *testing.T) {
	for namespace, files := range map[string][]string{"": {"rbac.yaml", "rbac-extended.yaml"}, "team": {"rbac-namespace.yaml", "rbac-namespace-extended.yaml"}} {
		g, env := NewWithT(t), envOf(1, "")
		env.SharedNamespace = namespace
		var granted []rbacv1.PolicyRule
		for _, file := range files {
			text, err := os.ReadFile("../deploy/" + file)
			g.Expect(err).NotTo(HaveOccurred())
			for document := range strings.SplitSeq(string(text), "\n---") {
				var role rbacv1.ClusterRole
				g.Expect(yaml.Unmarshal([]byte(document), &role)).To(Succeed(), file)
				granted = append(granted, role.Rules...)
			}
		}
		for _, spec := range All() {
			// A tenant restarts nothing, and grants no gMSA.
			if namespace == "" || spec.Stage != result.StageDisruption && spec.Check != result.CheckGMSA {
				_, missing := validation.Covers(granted, append(env.Permissions(), spec.Rules(env)...))
				g.Expect(missing).To(BeEmpty(), "%v for %s", files, spec.Name())
			}
		}
	}
}
