package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
)

// Capabilities are what a cluster offers beyond pods and Services.
type Capabilities struct {
	// APIGroups are the groups that the API server serves.
	APIGroups []string
	// LoadBalancer says what shows that a load balancer controller is there, or is empty.
	LoadBalancer string
	// IngressClass is the default class, or else the first by name.
	IngressClass string
	// IngressControllers has the controller of each class.
	IngressControllers map[string]string
	// APIServer is the ClusterIP and port of the `kubernetes` Service. It is nil if that may not be read.
	APIServer *corev1.Service
}

// Discover reads the capabilities. What may not be read is left empty.
func (c *Cluster) Discover(ctx context.Context, nodes []*corev1.Node) (Capabilities, error) {
	found := Capabilities{IngressControllers: map[string]string{}}
	var groups metav1.APIGroupList
	err := c.Client.Discovery().RESTClient().Get().AbsPath("/apis").Do(ctx).Into(&groups)
	if err != nil {
		return found, fmt.Errorf("listing the API groups: %w", err)
	}
	for _, group := range groups.Groups {
		found.APIGroups = append(found.APIGroups, group.Name)
	}
	switch service, err := c.Client.CoreV1().Services(metav1.NamespaceDefault).Get(ctx, "kubernetes", metav1.GetOptions{}); {
	case err == nil:
		found.APIServer = service
	case !apierrors.IsForbidden(err):
		return found, fmt.Errorf("reading the kubernetes Service: %w", err)
	}
	classes, err := c.Client.NetworkingV1().IngressClasses().List(ctx, metav1.ListOptions{})
	if apierrors.IsForbidden(err) {
		classes = &networkingv1.IngressClassList{}
	} else if err != nil {
		return found, fmt.Errorf("listing the IngressClasses: %w", err)
	}
	for _, class := range classes.Items {
		found.IngressControllers[class.Name] = class.Spec.Controller
		if found.IngressClass == "" || class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true" {
			found.IngressClass = class.Name
		}
	}
	found.LoadBalancer = c.loadBalancerSign(ctx, found.APIGroups, nodes)
	return found, nil
}

func (c *Cluster) loadBalancerSign(ctx context.Context, groups []string, nodes []*corev1.Node) string {
	if slices.Contains(groups, "metallb.io") {
		return "MetalLB is installed"
	}
	for _, node := range nodes {
		if cloud, _, _ := strings.Cut(node.Spec.ProviderID, "://"); slices.Contains([]string{"azure", "aws", "gce"}, cloud) {
			return "the nodes belong to the cloud provider " + cloud
		}
	}
	var sign string
	services := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.Client.CoreV1().Services("").List(ctx, options)
	})
	// Without the right to list Services, the events of our own are the only sign.
	_ = services.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		if service, ok := object.(*corev1.Service); ok && sign == "" && len(service.Status.LoadBalancer.Ingress) > 0 {
			sign = "another LoadBalancer Service has an address" // It is not named, since it may be a tenant's.
		}
		return nil
	})
	return sign
}
