package collect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/nearest"
)

// An appKind is a kind of object that can be followed.
type appKind struct {
	name, short string
	resource    schema.GroupVersionResource
}

var (
	gatewayAPI = schema.GroupVersion{Group: "gateway.networking.k8s.io", Version: "v1"}
	appKinds   = []appKind{
		{"Ingress", "ing", networkingv1.SchemeGroupVersion.WithResource("ingresses")},
		{"HTTPRoute", "", gatewayAPI.WithResource("httproutes")},
		{"Service", "svc", corev1.SchemeGroupVersion.WithResource("services")},
		{"Deployment", "deploy", appsv1.SchemeGroupVersion.WithResource("deployments")},
		{"StatefulSet", "sts", appsv1.SchemeGroupVersion.WithResource("statefulsets")},
		{"DaemonSet", "ds", appsv1.SchemeGroupVersion.WithResource("daemonsets")},
		{"Pod", "po", corev1.SchemeGroupVersion.WithResource("pods")},
	}
)

// kindNamed takes the spellings that kubectl does.
func kindNamed(spelling string) (appKind, error) {
	word, _, _ := strings.Cut(strings.ToLower(spelling), ".")
	var names []string
	for _, kind := range appKinds {
		if word != "" && slices.Contains([]string{strings.ToLower(kind.name), kind.short, kind.resource.Resource}, word) {
			return kind, nil
		}
		names = append(names, strings.ToLower(kind.name))
	}
	return appKind{}, fmt.Errorf("%.80q is not a kind that can be checked: did you mean %s? The kinds are %s", spelling, nearest.To(word, names), strings.Join(names, ", "))
}

// CheckAppName refuses what cannot be the kind, the namespace and the name of an application.
func CheckAppName(app *diagnose.App) error {
	if _, err := kindNamed(app.Kind); err != nil {
		return err
	}
	if len(validation.IsDNS1123Subdomain(strings.ToLower(app.Name))) > 0 {
		return fmt.Errorf("%.80q is not the name of an object", app.Name)
	}
	if app.Namespace != "" && len(validation.IsDNS1123Label(app.Namespace)) > 0 {
		return fmt.Errorf("%.80q is not the name of a namespace", app.Namespace)
	}
	return nil
}

// FindApp makes sure that the application's object exists, and spells its kind in full.
func FindApp(ctx context.Context, target *cluster.Cluster, app *diagnose.App) error {
	kind, err := kindNamed(app.Kind)
	if err != nil {
		return exit.Usage(err)
	}
	if _, err := greet(ctx, target); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	app.Kind = kind.name
	// Diagnosis needs the right to list, and no more.
	objects, err := listPages(ctx, target.Dynamic.Resource(kind.resource).Namespace(app.Namespace), "", func(*unstructured.Unstructured) {})
	if apierrors.IsNotFound(err) {
		return exit.Usage(fmt.Errorf("context %q has no kind %s", target.Context, kind.name))
	} else if err != nil {
		return fmt.Errorf("reading the %s: %w", app, err)
	}
	var names []string
	for _, object := range objects {
		if object.GetName() == app.Name {
			return nil
		}
		names = append(names, object.GetName())
	}
	advice := "it has none at all, so name another namespace with -n"
	if elsewhere, err := target.Dynamic.Resource(kind.resource).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + app.Name}); err == nil && len(elsewhere.Items) > 0 {
		advice = "did you mean -n " + elsewhere.Items[0].GetNamespace() + "?"
	} else if len(names) > 0 {
		advice = "did you mean " + nearest.To(app.Name, names) + "?"
	}
	return exit.Usage(fmt.Errorf("there is no %s named %s in the namespace %s: %s", kind.name, app.Name, app.Namespace, advice))
}

// applicationReaders read what only the rules on applications need. Those rules keep quiet where it is forbidden.
func (c *collector) applicationReaders(ctx context.Context, app *diagnose.App) []func() {
	s := c.snapshot
	listed := func(resource diagnose.Resource, err error) {
		if err == nil {
			c.record(resource, nil)
		}
	}
	readers := []func(){func() {
		var err error
		s.IngressClasses, err = listPages(ctx, c.Client.NetworkingV1().IngressClasses(), "", func(class *networkingv1.IngressClass) { trimMeta(&class.ObjectMeta) })
		listed(diagnose.IngressClasses, err)
	}, func() {
		var err error
		s.Namespaces, err = listPages(ctx, c.Client.CoreV1().Namespaces(), "", func(namespace *corev1.Namespace) { trimMeta(&namespace.ObjectMeta) })
		listed(diagnose.Namespaces, err)
	}, func() {
		s.StatefulSets, _, _ = listAllowed(ctx, c, c.Client.AppsV1().StatefulSets, "", func(set *appsv1.StatefulSet) {
			trimWorkload(&set.ObjectMeta, &set.Spec.Template, false)
			set.Spec.VolumeClaimTemplates = nil
		})
	}}
	if app == nil || app.Kind == "HTTPRoute" {
		readers = append(readers, func() { c.readHTTPRoutes(ctx, app) })
	}
	return readers
}
