//go:build lab && full

package lab_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// This file has what the tests of governed clusters and of platforms share.

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

// newNamespace makes a namespace for the length of the test, and returns its name.
func newNamespace(t *testing.T, lab labtest.Lab) string {
	name := "team-" + strings.ToLower(rand.Text()[:5])
	t.Cleanup(func() { lab.Shell(t, "kubectl delete namespace --wait=false "+name) })
	lab.Shell(t, "kubectl create namespace "+name+"; kubectl label namespace "+name+" pod-security.kubernetes.io/enforce=baseline")
	return name
}

// demand refuses, until the test ends, each new object of a run for which the CEL expression is false.
func demand(t *testing.T, lab labtest.Lab, resources, expression, message string) {
	const marker = "rule-is-in-force"
	path := writeFile(t, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: company}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE], resources: [configmaps, %s]}]
  validations:
    - {expression: "object.metadata.name != '%s'"}
    - {expression: %q, message: %q}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: company}
spec: {policyName: company, validationActions: [Deny]}
`, resources, marker, "!('hybrid-e2e/run' in object.metadata.?labels.orValue({})) || "+expression, message))
	const try = "kubectl create configmap " + marker + " --dry-run=server"
	t.Cleanup(func() { lab.Shell(t, "kubectl delete -f "+path+"; until "+try+"; do sleep 0.1; done") })
	lab.Shell(t, "kubectl apply -f "+path+"; while "+try+"; do sleep 0.1; done")
}

func specsIn(run labtest.Run, state result.State) (specs []result.Spec) {
	for _, spec := range run.Report.Specs {
		if spec.State == state {
			specs = append(specs, spec)
		}
	}
	return specs
}

func expectOneRefusal(t *testing.T, run labtest.Run, rule, flag string) {
	t.Helper()
	findings := slices.DeleteFunc(run.Report.Findings, func(f result.Finding) bool { return f.Severity == result.SeverityInfo })
	NewWithT(t).Expect(findings).To(ConsistOf(And(HaveField("ID", "admission-refused"),
		HaveField("Evidence", ContainElement(HaveField("Text", MatchRegexp(rule)))), HaveField("Fix", ContainSubstring(flag)))), run.String)
}
