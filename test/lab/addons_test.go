//go:build lab

package lab_test

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// The lab itself installs Flannel and MetalLB from upstream's manifests. This covers what is added to them, and the other CNIs.
func TestTheAPIServerAcceptsEveryAddon(t *testing.T) {
	target, g := labtest.Shared(t).Cluster(t), NewWithT(t)
	api, err := client.New(target.Config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())

	for _, cni := range []string{config.Calico, config.Flannel, config.Antrea} {
		cfg := config.Default()
		cfg.CNI = config.CNI{Name: cni, Manifests: []string{"../../infra/addons/testdata/" + cni + ".yaml"}, Registry: "registry.example.com"}
		cfg, err := cfg.Complete(config.ProviderAzure)
		g.Expect(err).NotTo(HaveOccurred())
		for _, choice := range addons.Choose(cfg) {
			if choice.Name == "MetalLB "+cfg.MetalLB.Version || strings.Contains(choice.Name, "Gateway API") {
				continue
			}
			addon, err := choice.Render(t.Context(), netip.MustParseAddrPort("192.0.2.1:6443"))
			g.Expect(err).NotTo(HaveOccurred())
			for _, object := range addon.Objects {
				if object.GetKind() == "CustomResourceDefinition" {
					// A dry run defines nothing, so the definitions are made for real, for as long as the test.
					g.Expect(api.Create(t.Context(), object)).To(Succeed())
					t.Cleanup(func() { g.Expect(api.Delete(context.WithoutCancel(t.Context()), object)).To(Succeed()) })
					continue
				}
				// The lab has objects of the same names, whose selectors cannot change.
				object.SetName("dry-run-" + object.GetName())
				g.Eventually(func() error {
					return api.Create(t.Context(), object.DeepCopy(), client.DryRunAll, client.FieldValidation("Strict"))
				}, "10s", "100ms").Should(Succeed(), "%s %s of %s", object.GetKind(), object.GetName(), choice.Name)
			}
		}
	}
}

func TestAnAddonThatCannotStartSaysWhy(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	addon, err := addons.Traefik("v0.0.0", false)
	g.Expect(err).NotTo(HaveOccurred())
	addon.Objects = slices.DeleteFunc(addon.Objects, func(o *unstructured.Unstructured) bool { return o.GetKind() != "Deployment" })
	deployment := addon.Objects[0]
	deployment.SetName("no-such-version")
	for _, labels := range [][]string{{"metadata", "labels"}, {"spec", "selector", "matchLabels"}, {"spec", "template", "metadata", "labels"}} {
		g.Expect(unstructured.SetNestedStringMap(deployment.Object, map[string]string{"app": "no-such-version"}, labels...)).To(Succeed())
	}
	t.Cleanup(func() { lab.Shell(t, "kubectl -n traefik delete deployment no-such-version --cascade=foreground") })

	config := lab.Cluster(t).Config
	g.Expect(addon.Apply(t.Context(), config)).To(Succeed())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	g.Expect(addon.Await(ctx, config)).To(MatchError(And(HavePrefix("Traefik does not start"), MatchRegexp("container traefik: (ErrImagePull|ImagePullBackOff)"))))

	g.Expect(unstructured.SetNestedField(deployment.Object, "many", "spec", "replicas")).To(Succeed())
	g.Expect(addon.Apply(t.Context(), config)).To(MatchError(ContainSubstring(".spec.replicas")), "a refusal ends the wait at once")
}
