package azure

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azfake "github.com/Azure/azure-sdk-for-go/sdk/azcore/fake"
	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
)

// addressService answers every request with its own text.
type addressService string

func (a *addressService) Do(request *http.Request) (*http.Response, error) {
	return respond(request, http.StatusOK, string(*a)), nil
}

// fixture is a cluster in a fake subscription. Its credential and both its transports are fakes.
type fixture struct {
	*cloud
	cfg        *config.Config
	book       *ledger.Ledger
	credential azfake.TokenCredential
	caller     addressService
	clock      time.Time
	progress   strings.Builder
}

func newFixture(t *testing.T) *fixture {
	g := NewWithT(t)
	cfg := config.Default()
	cfg.Azure.Subscription, cfg.Azure.Location, cfg.Azure.Owner, cfg.Azure.ResourceGroup = subscription, "West US 2", "ci", "demo"
	cfg, err := cfg.Complete(config.ProviderAzure)
	g.Expect(err).To(Succeed())
	book := ledger.At(filepath.Join(t.TempDir(), "demo"))
	g.Expect(book.Open()).To(Succeed())
	t.Cleanup(func() { g.Expect(book.Close()).To(Succeed()) })
	return &fixture{cloud: newCloud(), cfg: cfg, book: book, caller: "203.0.113.7\n", clock: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
}

// platform is that of a new process.
func (f *fixture) platform() *platform {
	f.startServers()
	return newPlatform(f.cfg, f.book, environment{
		credential: func() (azcore.TokenCredential, error) { return &f.credential, nil },
		azure:      f.cloud,
		direct:     &f.caller,
		pause:      time.Microsecond,
		now:        func() time.Time { return f.clock },
	})
}

func (f *fixture) create(ctx context.Context) error {
	p := f.platform()
	if problems := p.Check(ctx); len(problems) > 0 {
		return fmt.Errorf("%+v", problems)
	}
	return f.book.Run(ctx, p.Steps(), &f.progress)
}

// up is what the kind provider does with the platform.
func (f *fixture) up(ctx context.Context) error {
	if err := f.create(ctx); err != nil {
		return err
	}
	machines, err := f.platform().Connect(ctx)
	if err != nil {
		return err
	}
	for _, worker := range machines.Windows {
		node := worker.(*windowsnode.Node)
		node.Waits.Poll = time.Microsecond
		if err := node.Prepare(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixture) down(ctx context.Context) error {
	return f.book.Unwind(ctx, f.platform().Remove, io.Discard)
}

func (f *fixture) wantInventory(t *testing.T, want []string) {
	t.Helper()
	NewWithT(t).Expect(f.inventory()).To(BeComparableTo(want))
}

// wantResource fails unless the resource's JSON holds each part, or lacks it if it begins with "!".
func (f *fixture) wantResource(t *testing.T, resourceType, name string, parts ...string) {
	t.Helper()
	g := NewWithT(t)
	text := f.resources[resourceID("demo", "Microsoft."+resourceType, name)]
	for _, part := range parts {
		absent, negated := strings.CutPrefix(part, "!")
		g.Expect(text).NotTo(BeEmpty(), resourceType)
		g.Expect(strings.Contains(text, absent)).NotTo(Equal(negated), "%s %s is %s, want %s", resourceType, name, text, part)
	}
}
