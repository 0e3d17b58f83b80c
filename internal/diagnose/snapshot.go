package diagnose

import (
	"encoding/json"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/hns"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Snapshot is all that the rules see. It is plain data, and means the same after a round trip through JSON.
//
// Any part may be left out. An object that is not here was merely not seen, unless Listed or NotFound says that it is absent.
type Snapshot struct {
	// Taken is the API server's time at the snapshot. Where it is zero, as for pasted text, nothing counts as old.
	Taken             time.Time `json:"taken,omitzero"`
	Context           string    `json:"context,omitempty"`
	KubernetesVersion string    `json:"kubernetesVersion,omitempty"`
	// PinContext makes fixes name Context, for when it is not the kubeconfig's current one.
	PinContext bool `json:"pinContext,omitempty"`
	// Shell is what fixes are quoted for.
	Shell Shell `json:"shell,omitempty"`

	// Served are the custom resources, of those that rules read, that the API server has.
	Served []Resource `json:"served,omitempty"`
	// Listed are the resources that were read in full, those that turned out not to be served included.
	Listed []Resource `json:"listed,omitempty"`
	// ListedInNamespace are the resources that were read in full only in the namespace of App.
	ListedInNamespace []Resource `json:"listedInNamespace,omitempty"`
	// NotFound are the objects that were asked for by name and do not exist.
	NotFound []Ref `json:"notFound,omitempty"`
	// Unread is what was asked for and could not be read.
	Unread []Unread `json:"unread,omitempty"`
	// Omitted counts what a run left out because it belongs to other tenants.
	Omitted Omitted `json:"omitted,omitzero"`

	Nodes           []corev1.Node                `json:"nodes,omitempty"`
	Pods            []corev1.Pod                 `json:"pods,omitempty"`
	Services        []corev1.Service             `json:"services,omitempty"`
	EndpointSlices  []discoveryv1.EndpointSlice  `json:"endpointSlices,omitempty"`
	ConfigMaps      []corev1.ConfigMap           `json:"configMaps,omitempty"`
	DaemonSets      []appsv1.DaemonSet           `json:"daemonSets,omitempty"`
	Deployments     []appsv1.Deployment          `json:"deployments,omitempty"`
	Ingresses       []networkingv1.Ingress       `json:"ingresses,omitempty"`
	NetworkPolicies []networkingv1.NetworkPolicy `json:"networkPolicies,omitempty"`
	Events          []corev1.Event               `json:"events,omitempty"`
	Custom          []CustomObject               `json:"custom,omitempty"`
	// These are not read after a run.
	StatefulSets   []appsv1.StatefulSet        `json:"statefulSets,omitempty"`
	IngressClasses []networkingv1.IngressClass `json:"ingressClasses,omitempty"`
	Namespaces     []corev1.Namespace          `json:"namespaces,omitempty"`
	HTTPRoutes     []HTTPRoute                 `json:"httpRoutes,omitempty"`
	Gateways       []Gateway                   `json:"gateways,omitempty"`
	// MissingCertificates are the TLS Secrets that Ingresses name and that do not exist.
	MissingCertificates []MissingCertificate `json:"missingCertificates,omitempty"`

	Logs          []Log          `json:"logs,omitempty"`
	AccessReviews []AccessReview `json:"accessReviews,omitempty"`
	// Windows is the state of the Windows nodes from which it was collected.
	Windows []hns.State `json:"windows,omitempty"`

	// Mentions, Probes and FailedTests come from pasted text.
	Mentions    Mentions      `json:"mentions,omitzero"`
	Probes      []ManualProbe `json:"probes,omitempty"`
	FailedTests []FailedTest  `json:"failedTests,omitempty"`

	// Run is set if the snapshot follows a run of the suites.
	Run *Run `json:"run,omitempty"`
	// App is set if it was taken to follow one application.
	App *App `json:"app,omitempty"`
}

// Omitted holds the counts that rules need of objects that are not in the snapshot.
type Omitted struct {
	Services int `json:"services,omitempty"`
	// PodAddresses is the number of pod addresses in use on each node.
	PodAddresses map[string]int `json:"podAddresses,omitempty"`
}

// Shell is a kind of command line. The zero value is a POSIX shell.
type Shell string

// PowerShell asks for fixes that are quoted for PowerShell.
const PowerShell Shell = "powershell"

// Run is what a run of the suites saw.
type Run struct {
	// Namespace holds the run's fixtures.
	Namespace string        `json:"namespace"`
	Specs     []result.Spec `json:"specs,omitempty"`
	// Controls are specs that the focus left out, run only to narrow a failure down.
	Controls []result.Spec `json:"controls,omitempty"`
	// FollowUps are the probes that were sent to tell causes apart.
	FollowUps []FollowUp `json:"followUps,omitempty"`
	// Targets are the nodes that --target-nodes chose.
	Targets []string `json:"targets,omitempty"`
	// WithoutLinux is set if no Linux node was tested.
	WithoutLinux bool `json:"withoutLinux,omitempty"`
}

// Ref names one object.
type Ref struct {
	Resource  Resource `json:"resource"`
	Namespace string   `json:"namespace,omitempty"`
	Name      string   `json:"name"`
}

// Unread is something that could not be collected.
type Unread struct {
	// What is a resource, an object or a log, in words for the user.
	What      string `json:"what"`
	Reason    string `json:"reason"`
	Forbidden bool   `json:"forbidden,omitempty"`
}

// CustomObject is a custom resource. Each rule decodes the few fields that it reads.
type CustomObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              json.RawMessage `json:"spec,omitempty"`
	Status            json.RawMessage `json:"status,omitempty"`
}

// Log is text from a container, a node's service or a file.
type Log struct {
	// Source is shown with the evidence, such as "log of pod kube-system/kube-proxy-x7k2p" or a file's name.
	Source string `json:"source"`
	Node   string `json:"node,omitempty"`
	// Namespace, Pod and Container are set for a container's log.
	Namespace string `json:"namespace,omitempty"`
	Pod       string `json:"pod,omitempty"`
	Container string `json:"container,omitempty"`
	// Previous marks the log of the container's last instance, which has ended.
	Previous bool      `json:"previous,omitempty"`
	Lines    []LogLine `json:"lines,omitempty"`
}

// LogLine is one message of a log.
type LogLine struct {
	// Time is zero if it is not known, and the line then counts as current.
	Time time.Time `json:"time,omitzero"`
	Text string    `json:"text"`
	// Count is how many like lines this one stands for, if more than one.
	Count int `json:"count,omitempty"`
}

// AccessReview is the API server's answer to whether a service account may do something.
type AccessReview struct {
	Namespace      string                             `json:"namespace"`
	ServiceAccount string                             `json:"serviceAccount"`
	Access         authorizationv1.ResourceAttributes `json:"access"`
	Allowed        bool                               `json:"allowed"`
}

func (s *Snapshot) listed(resource Resource) bool { return slices.Contains(s.Listed, resource) }

func (s *Snapshot) listedIn(namespace string, resource Resource) bool {
	return s.listed(resource) || s.App != nil && s.App.Namespace == namespace && slices.Contains(s.ListedInNamespace, resource)
}

func (s *Snapshot) served(resource Resource) bool { return slices.Contains(s.Served, resource) }
