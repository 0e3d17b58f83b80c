package providers

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/builder"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
)

// failing is a provider whose Up leaves a cluster, and fails.
type failing struct {
	cause  error
	exists bool
}

func (f *failing) Exists() bool { return f.exists }

func (f *failing) Up(context.Context) (*infra.Cluster, error) {
	f.exists = true
	return nil, f.cause
}

func (f *failing) Down(ctx context.Context) error {
	f.exists = ctx.Err() != nil
	return nil
}

func TestAFailedUpRemovesOnlyWhatItBegan(t *testing.T) {
	g := NewWithT(t)
	broken := errors.New("broken")
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		before       failing
		retain, kept bool
	}{
		"a new cluster":     {before: failing{cause: broken}},
		"retained":          {before: failing{cause: broken}, retain: true, kept: true},
		"there before":      {before: failing{cause: broken, exists: true}, kept: true},
		"another process's": {before: failing{cause: builder.ErrBusy}, kept: true},
	} {
		_, abandon, err := Up(interrupted, &c.before, c.retain, io.Discard)
		g.Expect(c.before.exists).To(BeTrue(), "%s went before it could be reported", name)
		g.Expect(abandon(interrupted)).To(Succeed())
		g.Expect(err).To(MatchError(c.before.cause), name)
		g.Expect(c.before.exists).To(Equal(c.kept), "%s: kept is %t after %v", name, c.before.exists, err)
	}
}

func TestANameAloneMeansTheClusterThatExists(t *testing.T) {
	g := NewWithT(t)
	state := t.TempDir()
	t.Setenv(builder.StateDirVariable, state)
	dir := filepath.Join(state, "clusters", "kind-mine")
	saved := "apiVersion: hybrid-e2e/v1\nname: mine\ncni: {name: antrea}\n"
	g.Expect(errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(saved), 0o600))).To(Succeed())
	for want, overrides := range map[string]config.Overrides{
		config.Antrea:  {Name: "mine"},
		config.Calico:  {Name: "other"},
		config.Flannel: {Name: "mine", CNI: config.Flannel},
	} {
		cfg, err := Configure(config.ProviderKind, "", overrides)
		g.Expect(err).NotTo(HaveOccurred(), "%+v", overrides)
		g.Expect(cfg.CNI.Name).To(Equal(want), "%+v", overrides)
	}
}

func TestOnlyBilledMachinesNeedAYes(t *testing.T) {
	g := NewWithT(t)
	t.Setenv(builder.StateDirVariable, t.TempDir())
	for name, goesAhead := range map[string]bool{config.ProviderAzure: false, config.ProviderHyperV: true, config.ProviderLab: true} {
		provider, err := New(name, nil, io.Discard)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(Propose(provider, func() bool { return false }, io.Discard)).To(Equal(goesAhead), name)
		g.Expect(Propose(provider, nil, io.Discard)).To(BeTrue(), "a job has no terminal to answer on")
	}
}
