package builder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

// StateDirVariable names the environment variable that moves the records of clusters.
const StateDirVariable = "HYBRID_E2E_STATE_DIR"

const configFile = "config.yaml"

// stateDir is not under the cache folder: losing it would leave VMs that nothing remembers.
func stateDir(provider, name string) (string, error) {
	base := os.Getenv(StateDirVariable)
	if base == "" {
		parent := os.Getenv("XDG_STATE_HOME")
		if runtime.GOOS == "windows" {
			parent = os.Getenv("LocalAppData")
		}
		if parent == "" {
			home, err := os.UserHomeDir()
			if err != nil {
				return "", fmt.Errorf("finding a place for the record of the cluster: %w; set %s", err, StateDirVariable)
			}
			parent = filepath.Join(home, ".local", "state")
		}
		base = filepath.Join(parent, "hybrid-e2e")
	}
	return filepath.Abs(filepath.Join(base, "clusters", provider+"-"+name))
}

// Recorded returns the folder of each of the provider's clusters that this user made on this machine, by the cluster's id.
func Recorded(provider string) (map[string]string, error) {
	prefix, err := stateDir(provider, "")
	if err != nil {
		return nil, err
	}
	// With no folder there is no record.
	entries, _ := os.ReadDir(filepath.Dir(prefix))
	recorded := map[string]string{}
	for _, entry := range entries {
		dir := filepath.Join(filepath.Dir(prefix), entry.Name())
		if book := ledger.At(dir); strings.HasPrefix(dir, prefix) && entry.IsDir() && book.Read() == nil && len(book.Resources()) > 0 {
			recorded[book.ID()] = dir
		}
	}
	return recorded, nil
}

// SavedConfig returns the configuration with which a provider's cluster of that name was made, or nil if there is none.
func SavedConfig(provider, name string) (*config.Config, error) {
	dir, err := stateDir(provider, name)
	if err != nil {
		return nil, err
	}
	return loadConfig(dir, provider)
}

func loadConfig(dir, provider string) (*config.Config, error) {
	path := filepath.Join(dir, configFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	saved, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	return saved.Complete(provider)
}

func saveConfig(book *ledger.Ledger, cfg *config.Config) error {
	text, err := cfg.Marshal()
	if err != nil {
		return err
	}
	return book.WriteFile(configFile, text)
}

// refuseOtherConfig keeps a cluster from being taken for one of other versions or addresses.
func refuseOtherConfig(book *ledger.Ledger, cfg *config.Config) error {
	saved, err := loadConfig(book.Path(""), cfg.Provider)
	if saved == nil {
		return err
	}
	before, errBefore := identity(*saved)
	now, errNow := identity(*cfg)
	if err := errors.Join(errBefore, errNow); err != nil || bytes.Equal(before, now) {
		return err
	}
	return exit.Usage(fmt.Errorf("the cluster %s exists already with other settings, which are in %s: "+
		"remove it with `hybrid-e2e down --provider %s --name %s`, or choose another name", cfg.Name, book.Path(configFile), cfg.Provider, cfg.Name))
}

// identity leaves out what a user may have to correct to finish or reach a cluster: where files and images come from,
// the size of VMs that there was no room for, and their own address.
func identity(cfg config.Config) ([]byte, error) {
	cfg.Images, cfg.Downloads = config.Images{}, config.Downloads{}
	cfg.Azure.Lifetime, cfg.Azure.AllowSSHFrom = 0, netip.Prefix{}
	cfg.Azure.Linux.Size, cfg.Azure.Windows.Size = "", ""
	cfg.HyperV.Linux, cfg.HyperV.Windows = config.VMSize{}, config.VMSize{}
	return cfg.Marshal()
}
