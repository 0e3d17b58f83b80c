// Package cluster holds the clients of one cluster, and what can be learnt of its nodes and capabilities.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Labels on everything that a run creates.
const (
	ManagedByLabel = "app.kubernetes.io/managed-by"
	ManagedBy      = "hybrid-e2e"
	RunLabel       = "hybrid-e2e/run"
	// RoleLabel says what a fixture is for, such as client, backend or iis.
	RoleLabel = "hybrid-e2e/role"
)

// Cluster is a connection to an API server.
type Cluster struct {
	// Context is the kubeconfig's context, for messages.
	Context string
	Config  *rest.Config
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	// source is the kubeconfig that names the cluster, if one does.
	source *api.Config
}

// New makes clients from config. It runs a credential plugin, and sends no request. Without a context, the server names the cluster.
func New(config *rest.Config, context string) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = ManagedBy
	// The default of 5 a second would make the client, not the cluster, the slow part.
	config.QPS, config.Burst = 100, 200
	config.WarningHandler = rest.NoWarnings{}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", bareURL(config.Host), err)
	}
	dynamicClient, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", bareURL(config.Host), err)
	}
	logIn(config)
	return &Cluster{Context: cmp.Or(context, bareURL(config.Host)), Config: config, Client: client, Dynamic: dynamicClient}, nil
}

// logIn runs the credential plugin, whose answer client-go keeps. A login in a browser takes longer than a request may.
// The first request reports a plugin that fails.
func logIn(config *rest.Config) {
	if config.ExecProvider == nil {
		return
	}
	if transport, err := rest.HTTPWrappersForConfig(config, noNetwork{}); err == nil {
		_, _ = transport.RoundTrip(&http.Request{URL: &url.URL{}, Header: http.Header{}}) //nolint:bodyclose // There is no response.
	}
}

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) { return nil, errors.ErrUnsupported }
