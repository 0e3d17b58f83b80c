package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
)

// Server returns the API server's address, without the credentials that a URL may hold.
func (c *Cluster) Server() string {
	return bareURL(c.Config.Host)
}

// Credentials returns the secrets that the kubeconfig gives for this cluster, so that they can be kept out of all output.
func (c *Cluster) Credentials() []string {
	secrets := []string{c.Config.BearerToken, c.Config.Password, string(c.Config.KeyData)}
	if address, err := url.Parse(c.Config.Host); err == nil && address.User != nil {
		password, hasPassword := address.User.Password()
		if !hasPassword {
			password = address.User.Username()
		}
		secrets = append(secrets, password)
	}
	return secrets
}

// Version asks the API server for its version, and so shows that it can be reached.
func (c *Cluster) Version(ctx context.Context) (string, error) {
	body, err := c.Client.Discovery().RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
	if apierrors.IsUnauthorized(err) {
		return "", fmt.Errorf("the API server %s does not accept the credentials of context %q: log in again", c.Server(), c.Context)
	}
	if err != nil {
		return "", fmt.Errorf("cannot reach the API server %s of context %q: %w", c.Server(), c.Context, err)
	}
	var info version.Info
	if err := json.Unmarshal(body, &info); err != nil || info.GitVersion == "" {
		return "", fmt.Errorf("%s does not answer as a Kubernetes API server", c.Server())
	}
	return info.GitVersion, nil
}

// clusterScoped are the resources that a run uses and that no Role can grant.
var clusterScoped = []string{"nodes", "namespaces", "ingressclasses", "gatewayclasses", "runtimeclasses", "gmsacredentialspecs"}

// Permission is one verb on one resource.
type Permission struct{ Verb, Group, Resource string }

func (p Permission) String() string { return p.Verb + " " + p.Resource }

// PermissionsOf lists what the rules allow, each permission once.
func PermissionsOf(rules []rbacv1.PolicyRule) []Permission {
	var all []Permission
	for _, rule := range rules {
		for _, resource := range rule.Resources {
			for _, verb := range rule.Verbs {
				if permission := (Permission{verb, rule.APIGroups[0], resource}); !slices.Contains(all, permission) {
					all = append(all, permission)
				}
			}
		}
	}
	return all
}

// Denied holds permissions that the caller lacks.
type Denied []Permission

// Among names those that the rules need, as in "create pods/exec, list nodes". It is "" if there are none.
func (d Denied) Among(rules []rbacv1.PolicyRule) string {
	var names []string
	for _, permission := range PermissionsOf(rules) {
		if slices.Contains(d, permission) {
			names = append(names, permission.String())
		}
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// Denied returns those of the rules' permissions that the caller lacks.
func (c *Cluster) Denied(ctx context.Context, namespace string, rules []rbacv1.PolicyRule) (Denied, error) {
	wanted := PermissionsOf(rules)
	denied := make(Denied, len(wanted))
	group, ctx := errgroup.WithContext(ctx)
	for i, permission := range wanted {
		attributes := authorizationv1.ResourceAttributes{Verb: permission.Verb, Group: permission.Group}
		attributes.Resource, attributes.Subresource, _ = strings.Cut(permission.Resource, "/")
		if !slices.Contains(clusterScoped, attributes.Resource) {
			attributes.Namespace = namespace
		}
		group.Go(func() error {
			review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &attributes}}
			answer, err := c.Client.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
			if err == nil && !answer.Status.Allowed {
				denied[i] = permission
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("checking permissions: %w", err)
	}
	return slices.DeleteFunc(denied, func(permission Permission) bool { return permission == Permission{} }), nil
}
