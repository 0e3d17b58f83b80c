package collect

import (
	"context"
	"encoding/json"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
)

// Each TLS Secret costs a request.
const mostCertificates, certificatesAtOnce = 200, 8

// findMissingCertificates covers the application's Ingress, or with no application those that are listed first.
func (c *collector) findMissingCertificates(ctx context.Context, app *diagnose.App) {
	var secrets []types.NamespacedName
	ingressesOf := map[types.NamespacedName][]string{}
	for _, ingress := range c.snapshot.Ingresses {
		for _, tls := range ingress.Spec.TLS {
			if tls.SecretName == "" || app != nil && (app.Kind != "Ingress" || app.Namespace != ingress.Namespace || app.Name != ingress.Name) {
				continue
			}
			secret := types.NamespacedName{Namespace: ingress.Namespace, Name: tls.SecretName}
			if ingressesOf[secret] == nil {
				secrets = append(secrets, secret)
			}
			ingressesOf[secret] = append(ingressesOf[secret], ingress.Name)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	errs := make([]error, min(len(secrets), mostCertificates))
	var group errgroup.Group
	group.SetLimit(certificatesAtOnce)
	for i := range errs {
		group.Go(func() error {
			// A table with no object in it, so that no Secret's content leaves the API server.
			errs[i] = c.Client.CoreV1().RESTClient().Get().Namespace(secrets[i].Namespace).Resource("secrets").Name(secrets[i].Name).
				SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Param("includeObject", string(metav1.IncludeNone)).Do(ctx).Error()
			return nil
		})
	}
	_ = group.Wait()
	for i, err := range errs {
		if secret := secrets[i]; apierrors.IsNotFound(err) {
			for _, ingress := range slices.Compact(ingressesOf[secret]) {
				missing := diagnose.MissingCertificate{Namespace: secret.Namespace, Ingress: ingress, Name: secret.Name}
				c.snapshot.MissingCertificates = append(c.snapshot.MissingCertificates, missing)
			}
		} else if err != nil && app != nil {
			c.couldNotRead("Secret "+secret.Name, err)
		}
	}
}

// readHTTPRoutes reads every route and Gateway, or only the application's, for which its owner may have the rights.
func (c *collector) readHTTPRoutes(ctx context.Context, app *diagnose.App) {
	s := c.snapshot
	if app == nil {
		var err error
		if s.HTTPRoutes, _ = listGatewayAPI[diagnose.HTTPRoute](ctx, c, "httproutes", metav1.NamespaceAll); len(s.HTTPRoutes) == 0 {
			return
		}
		if s.Gateways, err = listGatewayAPI[diagnose.Gateway](ctx, c, "gateways", metav1.NamespaceAll); err == nil {
			c.record(diagnose.Gateways, nil)
		}
		return
	}
	// Follow reports a route that is missing.
	routes, _ := listGatewayAPI[diagnose.HTTPRoute](ctx, c, "httproutes", app.Namespace)
	if i := slices.IndexFunc(routes, func(route diagnose.HTTPRoute) bool { return route.Metadata.Name == app.Name }); i >= 0 {
		s.HTTPRoutes = routes[i : i+1]
		if parent, exists := routes[i].Parent(); exists {
			c.readGateway(ctx, parent)
		}
	}
}

func listGatewayAPI[T diagnose.HTTPRoute | diagnose.Gateway](ctx context.Context, c *collector, resource, namespace string) ([]T, error) {
	objects, err := listPages(ctx, c.Dynamic.Resource(gatewayAPI.WithResource(resource)).Namespace(namespace), "", trimGatewayObject)
	typed := make([]T, len(objects))
	for i := 0; i < len(objects) && err == nil; i++ {
		err = convert(&objects[i], &typed[i])
	}
	if err != nil {
		return nil, err
	}
	return typed, nil
}

func convert[T any](object *unstructured.Unstructured, into *T) error {
	text, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func trimGatewayObject(object *unstructured.Unstructured) {
	object.SetAnnotations(nil)
	object.SetManagedFields(nil)
}

func (c *collector) readGateway(ctx context.Context, parent diagnose.GatewayRef) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var gateway diagnose.Gateway
	object, err := c.Dynamic.Resource(gatewayAPI.WithResource("gateways")).Namespace(parent.Namespace).Get(ctx, parent.Name, metav1.GetOptions{})
	if err == nil {
		err = convert(object, &gateway)
	}
	switch {
	case err == nil:
		c.snapshot.Gateways = []diagnose.Gateway{gateway}
	case apierrors.IsNotFound(err):
		c.update(func(s *diagnose.Snapshot) {
			s.NotFound = append(s.NotFound, diagnose.Ref{Resource: diagnose.Gateways, Namespace: parent.Namespace, Name: parent.Name})
		})
	default:
		c.couldNotRead("Gateway "+parent.Namespace+"/"+parent.Name, err)
	}
}
