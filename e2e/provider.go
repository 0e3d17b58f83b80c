package e2e

import (
	"context"
	"errors"
	"io"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/existing"
	"github.com/hybrid-e2e/hybrid-e2e/infra/providers"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

const existingProvider = "existing"

func (o *Options) usesExisting() bool { return o.Provider == "" || o.Provider == existingProvider }

func (o *Options) newProvider(progress io.Writer) (infra.Provider, error) {
	switch named := o.Kubeconfig != "" || o.Context != "" || o.RESTConfig != nil; {
	case !o.usesExisting() && named:
		return nil, errors.New("a kubeconfig or context names an existing cluster, but the provider " + o.Provider + " makes its own: leave one of them out")
	case !o.usesExisting():
		cfg, err := providers.Configure(o.Provider, o.Config, config.Overrides{})
		if err == nil && !o.DryRun {
			err = providers.NeedWindows(cfg)
		}
		if err != nil {
			return nil, err
		}
		return providers.New(o.Provider, cfg, progress)
	case o.Config != "":
		return nil, errors.New("a configuration file describes a cluster to make: choose its provider with --provider")
	case o.RESTConfig != nil:
		return given{}, nil
	default:
		return existing.New(cluster.Kubeconfig{Path: o.Kubeconfig, Context: o.Context})
	}
}

func (o *Options) connect(provided *infra.Cluster) (*cluster.Cluster, error) {
	if o.RESTConfig != nil {
		return cluster.New(o.RESTConfig, "")
	}
	return cluster.Kubeconfig{Path: provided.Kubeconfig, Context: provided.Context}.Connect()
}

// given provides the cluster of Options.RESTConfig.
type given struct{}

func (given) Up(context.Context) (*infra.Cluster, error) { return &infra.Cluster{}, nil }

func (given) Down(context.Context) error { return nil }
