package collect

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
)

// Each TLS Secret costs a request.
const mostCertificates, certificatesAtOnce = 200, 8

// findMissingCertificates covers the application's Ingress, or with no application those that are listed first.
func (c *collector) findMissingCertificates(ctx context.Context, app *diagnose.App) {
	var named []diagnose.MissingCertificate
	for _, ingress := range c.snapshot.Ingresses {
		for _, tls := range ingress.Spec.TLS {
			if tls.SecretName != "" && (app == nil || app.Kind == "Ingress" && app.Namespace == ingress.Namespace && app.Name == ingress.Name) {
				named = append(named, diagnose.MissingCertificate{Namespace: ingress.Namespace, Ingress: ingress.Name, Name: tls.SecretName})
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	errs := make([]error, min(len(named), mostCertificates))
	var group errgroup.Group
	group.SetLimit(certificatesAtOnce)
	for i := range errs {
		group.Go(func() error {
			// A table with no object in it, so that no Secret's content leaves the API server.
			errs[i] = c.Client.CoreV1().RESTClient().Get().Namespace(named[i].Namespace).Resource("secrets").Name(named[i].Name).
				SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Param("includeObject", string(metav1.IncludeNone)).Do(ctx).Error()
			return nil
		})
	}
	_ = group.Wait()
	for i, err := range errs {
		if apierrors.IsNotFound(err) {
			c.snapshot.MissingCertificates = append(c.snapshot.MissingCertificates, named[i])
		} else if err != nil && app != nil {
			c.couldNotRead("Secret "+named[i].Name, err)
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
	routes, err := listGatewayAPI[diagnose.HTTPRoute](ctx, c, "httproutes", app.Namespace)
	i := slices.IndexFunc(routes, func(route diagnose.HTTPRoute) bool { return route.Metadata.Name == app.Name })
	if err != nil {
		c.couldNotRead(app.String(), err)
	} else if i >= 0 {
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
