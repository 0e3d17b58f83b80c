package collect

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/collecttest"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
)

const soundRoutes = `
- {apiVersion: v1, kind: Service, metadata: {namespace: shop, name: web}, spec: {ports: [{port: 80}]}}
- {apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: shop-tls}}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {namespace: shop, name: web}
  spec: {tls: [{secretName: shop-tls}]}
  status: {loadBalancer: {ingress: [{ip: 198.18.0.200}]}}
- apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {namespace: edge, name: public}
  spec: {gatewayClassName: traefik, listeners: [{name: https, tls: {certificateRefs: [{name: edge-tls}]}}]}
  status:
    conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
    listeners: [{name: https, conditions: [{type: ResolvedRefs, status: "True", reason: InvalidCertificateRef}]}]
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {namespace: shop, name: web, annotations: {note: planted}}
  spec:
    parentRefs: [{name: public, namespace: edge}]
    rules: [{matches: [{headers: [{name: X-Key, value: planted}]}], backendRefs: [{name: web, port: 80}]}]
  status: {parents: [{conditions: [{status: "True", type: Accepted}]}]}
`

func TestMistakesInRoutesAndCertificatesAreFoundByReading(t *testing.T) {
	for _, test := range []struct{ name, sound, mistake, forbidden, want string }{
		{name: "sound"},
		{"no TLS Secret", "secretName: shop-tls", "secretName: other-tls", "", "tls-secret-missing"},
		{"no right to ask for it", "secretName: shop-tls", "secretName: other-tls", "/secrets/", ""},
		{"no Gateway", "{name: public, namespace: edge}", "{name: public}", "", "route-not-accepted"},
		{"no right to list Gateways", "{name: public, namespace: edge}", "{name: public}", "/gateways", ""},
		{"no controller", `Accepted, status: "True"`, "Accepted, status: Unknown", "", "class-has-no-controller"},
		{"not programmed", `Programmed, status: "True"`, `Programmed, status: "False"`, "", "gateway-listener-unsupported"},
		{"no certificate for the listener", `ResolvedRefs, status: "True"`, `ResolvedRefs, status: "False"`, "", "tls-secret-missing"},
		{"route refused", `"True", type: Accepted`, `"False", type: Accepted`, "", "route-not-accepted"},
		{"backend's port", "web, port: 80", "web, port: 81", "", "backend-port-missing"},
		{"backend's name", "web, port: 80", "webs, port: 80", "", "backend-service-missing"},
	} {
		t.Run(test.name, func(t *testing.T) {
			g, server := NewWithT(t), collecttest.New(t, strings.Replace(soundRoutes, test.sound, test.mistake, 1))
			server.Forbids = func(path string) bool { return test.forbidden != "" && strings.Contains(path, test.forbidden) }
			snapshot := mustTake(t, server)
			g.Expect(idsOf(snapshot)).To(ConsistOf(strings.Fields("no-windows-node " + test.want)))
			g.Expect(json.Marshal(snapshot)).NotTo(ContainSubstring("planted"))
			g.Expect(server.Requests()).NotTo(ContainElement(And(ContainSubstring("/secrets"), Not(HaveSuffix("?includeObject=None")))))

			fromBundle, err := redact.Object(snapshot)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(diagnose.Findings(fromBundle)).To(BeComparableTo(diagnose.Findings(snapshot)))
			g.Expect(json.Marshal(diagnose.Findings(snapshot))).NotTo(ContainSubstring("REDACTED"))
		})
	}
}

func TestASharedSecretIsAskedForOnce(t *testing.T) {
	const shared = `
- {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: shop, name: a}, spec: &tls {tls: [{secretName: gone}, {secretName: gone}]}}
- {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: shop, name: b}, spec: *tls}`
	g, server := NewWithT(t), collecttest.New(t, shared)
	g.Expect(mustTake(t, server).MissingCertificates).To(ConsistOf(HaveField("Ingress", "a"), HaveField("Ingress", "b")))
	var asked []string
	g.Expect(server.Requests()).To(ContainElement(ContainSubstring("/secrets/"), &asked))
	g.Expect(asked).To(HaveLen(1))
}

func TestAnObjectThatIsGoneFromTheSnapshotGivesAnErrorAndNoFinding(t *testing.T) {
	g, snapshot := NewWithT(t), mustTake(t, collecttest.New(t, soundRoutes))
	for _, kind := range appKinds {
		snapshot.App = &diagnose.App{Kind: kind.name, Namespace: "shop", Name: "gone"}
		g.Expect(snapshot.Follow()).Error().To(MatchError(ContainSubstring(kind.name + " shop/gone was deleted")))
	}
}
