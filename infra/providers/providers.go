// Package providers finds a provider by name, and holds what the commands that use one have in common.
package providers

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/azure"
	"github.com/hybrid-e2e/hybrid-e2e/infra/builder"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/hyperv"
	"github.com/hybrid-e2e/hybrid-e2e/infra/kind"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

var windowsBuilds = map[string]int{"2019": fixtures.Server2019, "2022": fixtures.Server2022, "2025": fixtures.Server2025}

// Names lists the providers that make a cluster.
func Names() []string {
	return []string{config.ProviderLab, config.ProviderKind, config.ProviderHyperV, config.ProviderAzure}
}

// Configure reads the file at path, if there is one, and applies the overrides. An empty provider is the file's.
// Given nothing but a name, it returns the configuration of the cluster of that name, if one exists.
func Configure(provider, path string, overrides config.Overrides) (cfg *config.Config, err error) {
	cfg = config.Default()
	if path != "" {
		if cfg, err = config.Load(path); err != nil {
			return nil, err
		}
	}
	// A wrong name in the file is left to Complete, which knows its line.
	if provider != "" || cfg.Provider == "" {
		if err := checkName(provider); err != nil {
			return nil, err
		}
	}
	if cfg, err = cfg.With(overrides).Complete(provider); err != nil {
		return nil, err
	}
	if path == "" && overrides.OnlyName() {
		saved, err := builder.SavedConfig(cfg.Provider, cfg.Name)
		return cmp.Or(saved, cfg), err
	}
	return cfg, nil
}

func checkName(provider string) error {
	choices := strings.Join(Names(), ", ")
	switch {
	case provider == "":
		return exit.Usage(fmt.Errorf("no provider is named: pass --provider with one of %s, or a --config that names one", choices))
	case !slices.Contains(Names(), provider):
		return exit.Usage(fmt.Errorf("%q is not a provider that makes clusters: choose from %s", provider, choices))
	}
	return nil
}

// New returns the named provider, and touches nothing. An empty name is the configuration's.
// A nil cfg is that of the provider's cluster if it exists, else the defaults.
func New(name string, cfg *config.Config, progress io.Writer) (_ infra.Provider, err error) {
	if cfg == nil {
		if cfg, err = Configure(name, "", config.Overrides{}); err != nil {
			return nil, err
		}
	}
	if err := checkName(cmp.Or(name, cfg.Provider)); err != nil {
		return nil, err
	}
	if cfg, err = cfg.Complete(name); err != nil {
		return nil, err
	}
	options := builder.Options{Config: cfg, Progress: progress, SuiteImages: fixtures.Images{}.List([]int{windowsBuilds[cfg.Windows.Version]})}
	switch cfg.Provider {
	case config.ProviderLab:
		return newLab(cfg, progress)
	case config.ProviderKind:
		options.Platform = kind.New(nil)
	case config.ProviderHyperV:
		options.Platform = hyperv.New
	case config.ProviderAzure:
		options.Platform = azure.New
	}
	return builder.New(options)
}

// labKeys are the settings that the lab can honour. Ignoring another would test something else than was asked for.
var labKeys = []string{"apiVersion", "provider", "linux", "linux.workers", "windows", "windows.workers", "cni", "cni.name", "cni.version", "cni.manifests"}

func newLab(cfg *config.Config, progress io.Writer) (infra.Provider, error) {
	if others := slices.DeleteFunc(cfg.Given(), func(key string) bool { name, _, _ := strings.Cut(key, "["); return slices.Contains(labKeys, name) }); len(others) > 0 {
		return nil, exit.Usage(fmt.Errorf("the lab has no setting %s: it takes only linux.workers, windows.workers, cni.name, cni.version and cni.manifests", strings.Join(others, ", ")))
	}
	options := lab.Options{Linux: cfg.Linux.Workers, Windows: cfg.Windows.Workers, CNIVersion: cfg.CNI.Version, CNIManifests: cfg.CNI.Manifests, Progress: progress}
	if slices.Contains(cfg.Given(), "cni.name") {
		options.CNI = cfg.CNI.Name
	}
	return lab.New(options), options.Check()
}

// RemoveExpired removes the Azure clusters whose lifetime has run out. A nil cfg is the defaults.
func RemoveExpired(ctx context.Context, cfg *config.Config, cleanup azure.Cleanup) error {
	cfg, err := cmp.Or(cfg, config.Default()).Complete(config.ProviderAzure)
	if err != nil {
		return err
	}
	if cleanup.Recorded, err = builder.Recorded(config.ProviderAzure); err != nil {
		return err
	}
	return azure.RemoveExpired(ctx, cfg, cleanup)
}

// Directions says how a user reaches a cluster after this process has ended: by a kubeconfig,
// which works only while the tunnel command runs, if there is one.
func Directions(provider infra.Provider, made *infra.Cluster) (kubeconfig, tunnel string) {
	if built, ok := provider.(*builder.Provider); ok {
		return built.Directions()
	}
	return made.Kubeconfig, ""
}
