// Package setup installs the lab's add-ons once its API server answers.
package setup

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/e2e-framework/klient/decoder"

	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/images"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
	"github.com/hybrid-e2e/hybrid-e2e/internal/setupfailure"
)

//go:embed manifests
var manifests embed.FS

// Install returns when every node is ready and every add-on serves.
func Install(ctx context.Context, c *cluster.Cluster, dir layout.Dir, shape layout.Shape, cni *addons.Addon, say func(string, ...any)) error {
	early := []addonBuilder{kubeProxy, gatewayAPI}
	if !shape.HasCalico() {
		early = append(early, policyEngine)
	}
	network, networkErr := buildAll(dir, shape, early...)
	services, servicesErr := buildAll(dir, shape, coreDNS, metalLB, traefik)
	if err := errors.Join(networkErr, servicesErr); err != nil {
		return err
	}
	say("starting %d nodes, kube-proxy and %s", len(shape.Nodes()), cni.Name)
	group, groupCtx := errgroup.WithContext(ctx)
	for _, addon := range network {
		group.Go(func() error { return addon.Apply(groupCtx, c.Config) })
	}
	group.Go(func() error { return cniFailure(cni.Apply(groupCtx, c.Config)) })
	if err := group.Wait(); err != nil {
		return err
	}
	if err := awaitNodes(ctx, c, shape, func(corev1.Node) bool { return true }); err != nil {
		return &setupfailure.Error{Stage: setupfailure.Nodes, Cause: err}
	}
	if err := cni.While(ctx, c.Config, func(ctx context.Context) error { return AwaitNodes(ctx, c, shape) }); err != nil {
		return cniFailure(err)
	}
	// These come second because a pod that finds no network backs off for ten seconds.
	say("starting CoreDNS, MetalLB and Traefik")
	group, groupCtx = errgroup.WithContext(ctx)
	for _, addon := range services {
		group.Go(func() error { return addon.Install(groupCtx, c.Config) })
	}
	for _, addon := range network {
		group.Go(func() error { return addon.Await(groupCtx, c.Config) })
	}
	group.Go(func() error { return cniFailure(cni.Await(groupCtx, c.Config)) })
	if err := group.Wait(); err != nil {
		return err
	}
	if err := awaitGatewayClass(ctx, c); err != nil {
		return err
	}
	return Until(ctx, "Traefik to get its address", func(ctx context.Context) bool {
		service, err := c.Client.CoreV1().Services("traefik").Get(ctx, "traefik", metav1.GetOptions{})
		return err == nil && len(service.Status.LoadBalancer.Ingress) > 0
	})
}

func cniFailure(err error) error {
	if err == nil {
		return nil
	}
	return &setupfailure.Error{Stage: setupfailure.CNI, Cause: err}
}

// Until polls until done, or until ctx ends.
func Until(ctx context.Context, what string, done func(context.Context) bool) error {
	err := retry.Until(ctx, 200*time.Millisecond, func() error {
		if !done(ctx) {
			return errors.New("not ready")
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", what, err)
	}
	return nil
}

// AwaitNodes waits until every node is ready, has its share of the overlay, and takes pods.
func AwaitNodes(ctx context.Context, c *cluster.Cluster, shape layout.Shape) error {
	return awaitNodes(ctx, c, shape, usable)
}

func awaitNodes(ctx context.Context, c *cluster.Cluster, shape layout.Shape, wanted func(corev1.Node) bool) error {
	var pending []string
	err := Until(ctx, "the nodes", func(ctx context.Context) bool {
		list, err := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		if err != nil {
			return false
		}
		pending = nil
		for _, node := range shape.Nodes() {
			if !slices.ContainsFunc(list.Items, func(n corev1.Node) bool { return n.Name == node.Name && wanted(n) }) {
				pending = append(pending, node.Name)
			}
		}
		return len(pending) == 0
	})
	if err != nil {
		return fmt.Errorf("%w; not ready: %v", err, pending)
	}
	return nil
}

func usable(node corev1.Node) bool {
	has := func(kind corev1.NodeConditionType, status corev1.ConditionStatus) bool {
		return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == kind && c.Status == status })
	}
	tainted := slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeNotReady })
	return has(corev1.NodeReady, corev1.ConditionTrue) && has(corev1.NodeNetworkUnavailable, corev1.ConditionFalse) && !tainted
}

// ownObjects reads one of the lab's own manifests.
func ownObjects(file string, shape layout.Shape) ([]*unstructured.Unstructured, error) {
	type kubeProxy struct{ Name, OS, Image string }
	// Each node takes in each Service, and both grow with the lab, so a large one gathers changes for longer.
	nodes := time.Duration(len(shape.Nodes()))
	syncPeriod := max(200*time.Millisecond, nodes*nodes*5*time.Millisecond)
	values := struct {
		PodCIDR, APIHost, APIPort, DNSServiceIP, CoreDNS, FlannelWindows, MemberlistKey string
		KubeProxies                                                                     []kubeProxy
		SyncPeriod                                                                      time.Duration
	}{
		layout.PodCIDR, layout.ControlPlaneIP, layout.APIPort, layout.DNSServiceIP, images.CoreDNS, images.FlannelWindows(shape.FlannelVersion), rand.Text(),
		[]kubeProxy{{"kube-proxy", "linux", images.KubeProxy}, {"kube-proxy-windows", "windows", images.KubeProxyWindows}},
		syncPeriod,
	}
	parsed, err := template.ParseFS(manifests, "manifests/"+file)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	if err := parsed.Execute(&text, values); err != nil {
		return nil, err
	}
	return Objects(text.String())
}

// Objects returns those of one of the lab's manifests.
func Objects(manifest string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for document := range strings.SplitSeq(manifest, "\n---\n") {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(strings.NewReader(document), object); err != nil {
			return nil, fmt.Errorf("reading the manifest that has %.60q: %w", document, err)
		}
		objects = append(objects, object)
	}
	return objects, nil
}
