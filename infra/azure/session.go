package azure

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

const (
	// operationLimit outlasts the 40 minutes after which Azure gives up on a VM that does not start.
	operationLimit = 45 * time.Minute
	checkLimit     = 5 * time.Minute
)

var errNoSubscription = errors.New("no Azure subscription is set: set azure.subscription or $AZURE_SUBSCRIPTION_ID")

// environment is all that lies outside the package.
type environment struct {
	credential func() (azcore.TokenCredential, error)
	// azure carries requests to Azure. If nil, the SDK's own transport does.
	azure policy.Transporter
	// direct carries a request by the way that SSH will take.
	direct policy.Transporter
	// pause is the time between polls, and before the first retry, unless Azure names one.
	pause time.Duration
	now   func() time.Time
}

func realEnvironment(settings config.Azure) environment {
	return environment{
		credential: func() (azcore.TokenCredential, error) { return signIn(settings) },
		direct: &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{
			DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, "tcp4", address)
			},
		}},
		pause: 4 * time.Second,
		now:   time.Now,
	}
}

// signIn differs from the SDK's default chain in that it uses a managed identity only when asked to.
// Otherwise a CI runner on Azure would act as its host, and any other machine would wait on a metadata address.
func signIn(settings config.Azure) (azcore.TokenCredential, error) {
	if settings.ManagedIdentity {
		return azidentity.NewManagedIdentityCredential(nil)
	}
	set := slices.DeleteFunc(slices.Clone(identityVariables), func(name string) bool { return os.Getenv(name) == "" })
	if len(set) == 0 {
		return azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{TenantID: os.Getenv("AZURE_TENANT_ID")})
	}
	fromVariables, err := azidentity.NewEnvironmentCredential(nil)
	if err == nil {
		return fromVariables, nil
	}
	if slices.Contains(set, "AZURE_FEDERATED_TOKEN_FILE") {
		var federated *azidentity.WorkloadIdentityCredential
		if federated, err = azidentity.NewWorkloadIdentityCredential(nil); err == nil {
			return federated, nil
		}
	}
	return nil, exit.Usage(fmt.Errorf("Azure's variables are half set (%s): %w. Set AZURE_TENANT_ID, AZURE_CLIENT_ID and one of "+
		"AZURE_CLIENT_SECRET, AZURE_CLIENT_CERTIFICATE_PATH and AZURE_FEDERATED_TOKEN_FILE, or unset them to use your `az login`", strings.Join(set, ", "), err))
}

// identityVariables each show that the user means to act as someone other than their own `az login`.
var identityVariables = []string{
	"AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PATH", "AZURE_CLIENT_CERTIFICATE_PASSWORD",
	"AZURE_FEDERATED_TOKEN_FILE", "AZURE_USERNAME", "AZURE_PASSWORD",
}

// session holds the clients of one subscription.
type session struct {
	pause time.Duration

	groups    *armresources.ResourceGroupsClient
	resources *armresources.Client

	networks       *armnetwork.VirtualNetworksClient
	securityGroups *armnetwork.SecurityGroupsClient
	routeTables    *armnetwork.RouteTablesClient
	natGateways    *armnetwork.NatGatewaysClient
	addresses      *armnetwork.PublicIPAddressesClient
	interfaces     *armnetwork.InterfacesClient

	machines *armcompute.VirtualMachinesClient
	commands *armcompute.VirtualMachineRunCommandsClient
	images   *armcompute.VirtualMachineImagesClient
	sizes    *armcompute.ResourceSKUsClient
	usage    *armcompute.UsageClient
}

func (e environment) open(subscription string) (*session, error) {
	if subscription == "" {
		return nil, errNoSubscription
	}
	credential, err := e.credential()
	if exit.Status(err) == exit.BadUsage {
		return nil, err
	}
	if err != nil {
		return nil, explain(signInError{err})
	}
	credential = markedCredential{credential}
	options := &arm.ClientOptions{ClientOptions: policy.ClientOptions{
		Transport: e.azure,
		// The SDK obeys Retry-After only up to MaxRetryDelay, and Azure throttles for minutes at a time.
		Retry:     policy.RetryOptions{MaxRetries: 6, RetryDelay: e.pause, MaxRetryDelay: 15 * time.Minute},
		Telemetry: policy.TelemetryOptions{ApplicationID: "hybrid-e2e"},
	}}
	resources, resourcesErr := armresources.NewClientFactory(subscription, credential, options)
	network, networkErr := armnetwork.NewClientFactory(subscription, credential, options)
	compute, computeErr := armcompute.NewClientFactory(subscription, credential, options)
	if err := errors.Join(resourcesErr, networkErr, computeErr); err != nil {
		return nil, fmt.Errorf("making Azure's clients: %w", err)
	}
	return &session{
		pause:          e.pause,
		groups:         resources.NewResourceGroupsClient(),
		resources:      resources.NewClient(),
		networks:       network.NewVirtualNetworksClient(),
		securityGroups: network.NewSecurityGroupsClient(),
		routeTables:    network.NewRouteTablesClient(),
		natGateways:    network.NewNatGatewaysClient(),
		addresses:      network.NewPublicIPAddressesClient(),
		interfaces:     network.NewInterfacesClient(),
		machines:       compute.NewVirtualMachinesClient(),
		commands:       compute.NewVirtualMachineRunCommandsClient(),
		images:         compute.NewVirtualMachineImagesClient(),
		sizes:          compute.NewResourceSKUsClient(),
		usage:          compute.NewUsageClient(),
	}, nil
}

// complete begins a long-running operation and waits for its end. It begins again while Azure is busy with
// another on the same resource, such as one that a killed run left.
func complete[T any](ctx context.Context, s *session, begin func() (*runtime.Poller[T], error)) error {
	return retry.Until(ctx, s.pause, func() error {
		poller, err := begin()
		if err == nil {
			_, err = poller.PollUntilDone(ctx, &runtime.PollUntilDoneOptions{Frequency: s.pause})
		}
		if isBusy(err) {
			return err
		}
		return retry.Permanent(err)
	})
}

// all reads every page of a list.
func all[Page, Item any](ctx context.Context, pager *runtime.Pager[Page], items func(Page) []*Item) ([]*Item, error) {
	var list []*Item
	for pager.More() {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		list = append(list, items(page)...)
	}
	return list, nil
}
