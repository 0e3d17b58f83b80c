// Package azure makes a cluster's machines in a resource group of their own.
//
// The Linux VM runs kind, and a route table makes it the next hop from the Windows subnet to kind's network.
// Only its SSH port can be reached from outside; the Windows VMs are driven through Run Command.
package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/guest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
)

const kindGroup = "resource group"

type platform struct {
	cfg  *config.Config
	book *ledger.Ledger
	environment
	// session signs in when first called.
	session func() (*session, error)
}

// New returns the platform of a complete configuration. It touches nothing, and reads no credential yet.
func New(cfg *config.Config, book *ledger.Ledger) provision.Platform {
	return newPlatform(cfg, book, realEnvironment(cfg.Azure))
}

func newPlatform(cfg *config.Config, book *ledger.Ledger, outside environment) *platform {
	return &platform{
		cfg: cfg, book: book, environment: outside,
		session: sync.OnceValues(func() (*session, error) { return outside.open(cfg.Azure.Subscription) }),
	}
}

func (p *platform) group() string {
	return cmp.Or(p.cfg.Azure.ResourceGroup, p.cfg.Name+"-"+p.book.ID())
}

func (p *platform) groupID() string {
	return "/subscriptions/" + cmp.Or(p.cfg.Azure.Subscription, "SUBSCRIPTION") + "/resourceGroups/" + p.group()
}

// networkID is the id of a resource of Microsoft.Network in the group, as in networkID("routeTables", name).
func (p *platform) networkID(path ...string) *string {
	return new(p.groupID() + "/providers/Microsoft.Network/" + strings.Join(path, "/"))
}

// Layout implements provision.Platform.
func (p *platform) Layout() provision.Layout {
	layout := provision.VMs(p.cfg)
	layout.InCloud = true
	return layout
}

// Steps implements provision.Platform.
func (p *platform) Steps() []ledger.Step {
	group := p.step("group", "Create the resource group in "+p.cfg.Azure.Location+", to expire in "+p.cfg.Azure.Lifetime.String(), p.putGroup,
		// The whole id is recorded, so that a later change of subscription cannot make the group seem gone.
		ledger.Resource{Kind: kindGroup, Name: p.groupID()})
	// Each up starts the lifetime anew.
	group.Always = true
	machines := ledger.Step{Name: "Create the VMs"}
	for _, v := range p.allVMs() {
		machines.Parallel = append(machines.Parallel, p.machineStep(v))
	}
	return append(append([]ledger.Step{group}, p.networkSteps()...), machines)
}

// step is one that talks to Azure, within a time limit.
func (p *platform) step(id, name string, work func(context.Context, *session) error, creates ...ledger.Resource) ledger.Step {
	return ledger.Step{ID: "azure/" + id, Name: name, Creates: creates, Run: func(ctx context.Context) error {
		s, err := p.session()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, operationLimit)
		defer cancel()
		return explain(work(ctx, s))
	}}
}

// Connect implements provision.Platform.
func (p *platform) Connect(ctx context.Context) (*provision.Machines, error) {
	s, err := p.session()
	if err != nil {
		return nil, err
	}
	public, err := s.addresses.Get(ctx, p.group(), sshAddressName, nil)
	if err == nil && value(public.Properties).IPAddress == nil {
		err = errors.New("Azure has not assigned one")
	}
	if err != nil {
		return nil, fmt.Errorf("finding the Linux VM's public address: %w", explain(err))
	}
	linux, err := guest.Login(p.book, *public.Properties.IPAddress)
	if err != nil {
		return nil, err
	}
	machines := &provision.Machines{Linux: linux}
	for _, v := range p.windowsVMs() {
		machines.Windows = append(machines.Windows, windowsnode.New(p.cfg, v.name, v.address, &runCommand{p, s, v.name}))
	}
	return machines, nil
}

// Remove implements provision.Platform. All else goes with the group, which is recorded first and so removed last:
// Azure empties a group in parallel, and in the right order.
func (p *platform) Remove(ctx context.Context, resource ledger.Resource) error {
	if resource.Kind != kindGroup {
		return nil
	}
	id, err := arm.ParseResourceID(resource.Name)
	if err != nil {
		return err
	}
	s, err := p.open(id.SubscriptionID)
	if err != nil {
		return err
	}
	return s.removeGroup(ctx, id.ResourceGroupName, p.book.ID())
}

// The tags of everything that is made. The group's expiry is the one that counts.
const (
	idTag      = "hybrid-e2e-id"
	ownerTag   = "hybrid-e2e-owner"
	expiresTag = "hybrid-e2e-expires"
)

func (p *platform) tags() map[string]*string {
	return map[string]*string{
		idTag:      new(p.book.ID()),
		ownerTag:   new(p.cfg.Azure.Owner),
		expiresTag: new(p.now().Add(p.cfg.Azure.Lifetime).UTC().Format(time.RFC3339)),
	}
}

// value reads one of the SDK's optional fields.
func value[T any](field *T) (zero T) {
	if field == nil {
		return zero
	}
	return *field
}
