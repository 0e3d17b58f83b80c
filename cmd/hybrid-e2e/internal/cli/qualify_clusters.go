package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
	"github.com/hybrid-e2e/hybrid-e2e/infra/providers"
	"github.com/hybrid-e2e/hybrid-e2e/internal/qualify"
)

// cellClusters makes the clusters of one qualification. They share a name that follows from the report folder, so that
// a resumed qualification can remove what it left, and can never remove a cluster that the user made.
type cellClusters struct {
	provider, name string
	configText     []byte
	byCell         map[string]infra.Provider
	labDir         string
	// untestable is why no cell could pass, if none could.
	untestable error
}

func newCellClusters(provider, file, reportDir string, cells []qualify.Cell, progress io.Writer) (*cellClusters, error) {
	absolute, err := filepath.Abs(reportDir)
	if err != nil {
		return nil, err
	}
	// Two machines may share a cloud subscription and a path.
	host, _ := os.Hostname()
	digest := sha256.Sum256([]byte(host + "\x00" + absolute))
	c := &cellClusters{name: fmt.Sprintf("qualify-%x", digest[:4]), byCell: map[string]infra.Provider{}}
	for _, cell := range cells {
		cfg, err := providers.Configure(provider, file, config.Overrides{
			CNI: cell.CNI, CNIVersion: cell.Version, CNIManifests: cell.Manifests, CNIRegistry: cell.Registry,
			KubernetesVersion: cell.Kubernetes, WindowsVersion: cell.Windows,
		})
		if err != nil {
			return nil, err
		}
		if c.provider = cfg.Provider; c.provider != config.ProviderLab {
			cfg = cfg.With(config.Overrides{Name: c.name})
		}
		if c.byCell[cell.Name()], err = providers.New(c.provider, cfg, progress); err != nil {
			return nil, err
		}
		if planner, ok := c.byCell[cell.Name()].(infra.Planner); ok {
			if err := planner.Plan(io.Discard); err != nil {
				return nil, err
			}
			c.untestable = providers.NeedWindows(cfg)
		}
	}
	if file != "" {
		if c.configText, err = os.ReadFile(file); err != nil {
			return nil, err
		}
	}
	if c.provider == config.ProviderLab {
		return c, c.useOwnLab()
	}
	return c, nil
}

// useOwnLab does for the lab, which has a folder and no name, what the name does for other providers.
func (c *cellClusters) useOwnLab() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return fmt.Errorf("finding a folder for the lab: %w", err)
	}
	c.labDir = filepath.Join(cmp.Or(os.Getenv(lab.DirVariable), filepath.Join(cache, "hybrid-e2e")), c.name)
	return os.Setenv(lab.DirVariable, c.labDir)
}

// cannotHave is the same for each cell, since it follows from the provider and the CNI.
func (c *cellClusters) cannotHave() []string {
	for _, provider := range c.byCell {
		if declarer, ok := provider.(infra.Declarer); ok {
			return declarer.CannotHave()
		}
	}
	return nil
}

func (c *cellClusters) warnings(cell qualify.Cell) []string {
	if planner, ok := c.byCell[cell.Name()].(infra.Planner); ok {
		return planner.Warnings()
	}
	return nil
}

func (c *cellClusters) check(ctx context.Context, cell qualify.Cell) error {
	planner, ok := c.byCell[cell.Name()].(infra.Planner)
	if !ok || c.untestable != nil {
		return c.untestable
	}
	if problems := planner.Check(ctx); len(problems) > 0 {
		return infra.Problems(problems)
	}
	return nil
}

func (c *cellClusters) up(ctx context.Context, cell qualify.Cell) (*qualify.Cluster, error) {
	made, err := c.byCell[cell.Name()].Up(ctx)
	if err != nil {
		return nil, err
	}
	return &qualify.Cluster{Kubeconfig: made.Kubeconfig, Context: made.Context, Close: made.Close}, nil
}

func (c *cellClusters) down(ctx context.Context, cell qualify.Cell) error {
	err := c.byCell[cell.Name()].Down(ctx)
	if err == nil && c.labDir != "" {
		// It goes only if it is empty.
		_ = os.Remove(c.labDir)
	}
	return err
}
