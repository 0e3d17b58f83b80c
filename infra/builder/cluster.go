package builder

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kindcluster "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	dockerconfig "github.com/docker/cli/cli/config"

	"github.com/hybrid-e2e/hybrid-e2e/infra/builder/internal/relay"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/docker"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
)

const (
	// kindKubeconfig is where kind writes, so that it leaves the user's own kubeconfig alone.
	kindKubeconfig = "kind.kubeconfig"
	registriesDir  = "/etc/containerd/certs.d"
)

func (b *build) clusterStep() ledger.Step {
	return ledger.Step{
		ID:      "kind/cluster",
		Name:    fmt.Sprintf("Create %d Linux nodes, one of them the control plane, from %s", 1+b.cfg.Linux.Workers, strings.Split(b.cfg.Kubernetes.NodeImage, "@")[0]),
		Creates: []ledger.Resource{{Kind: docker.ClusterKind, Name: b.cfg.Name}},
		Run:     b.createCluster,
		Parallel: []ledger.Step{
			{ID: "kind/fit-nodes", Name: "Fit the Linux nodes for a hybrid network", Run: b.fitNodes},
			// Where images come from may change between attempts.
			{Name: "Give the Linux nodes their mirrors and images", Always: true, Run: b.supplyImages},
		},
	}
}

func (b *build) controlPlane() string { return b.cfg.Name + "-control-plane" }

func clusterSettings(cfg *config.Config, onVM bool) *v1alpha4.Cluster {
	settings := &v1alpha4.Cluster{
		Name: cfg.Name,
		Networking: v1alpha4.Networking{
			// Anyone can join with kind's first token, so the API server is never published beyond loopback.
			APIServerAddress:  "127.0.0.1",
			DisableDefaultCNI: true,
			PodSubnet:         cfg.Network.Pods.String(),
			ServiceSubnet:     cfg.Network.Services.String(),
		},
		Nodes: []v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole, Image: cfg.Kubernetes.NodeImage}},
	}
	if len(cfg.Images.Mirrors) > 0 {
		// Older node images do not look for mirrors unless told where.
		settings.ContainerdConfigPatches = []string{fmt.Sprintf("[plugins.%q.registry]\n  config_path = %q", "io.containerd.grpc.v1.cri", registriesDir)}
	}
	if onVM {
		// Left to itself, kind would pick a port that is free on this machine rather than on the VM.
		settings.Networking.APIServerPort = provision.APIServerPort
	}
	for range cfg.Linux.Workers {
		settings.Nodes = append(settings.Nodes, v1alpha4.Node{Role: v1alpha4.WorkerRole, Image: cfg.Kubernetes.NodeImage})
	}
	return settings
}

func (b *build) createCluster(ctx context.Context) error {
	// kind cannot finish a half-made cluster.
	if err := b.removeNodes(ctx); err != nil {
		return err
	}
	// kind's own pull could not be interrupted.
	if err := b.ensureImage(ctx, b.cfg.Kubernetes.NodeImage); err != nil {
		return fmt.Errorf("%w\nkind publishes images for only some releases: check kubernetes.version, or set kubernetes.nodeImage", err)
	}

	// kind takes no context, but it fails soon when its nodes go.
	ctx, cancel := context.WithTimeout(ctx, hostWait)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = b.removeNodes(context.WithoutCancel(ctx)) })()
	err := b.withKindEnvironment(func() error {
		return kindcluster.NewProvider(kindcluster.ProviderWithDocker()).Create(b.cfg.Name,
			kindcluster.CreateWithV1Alpha4Config(clusterSettings(b.cfg, b.DockerOnVM)),
			kindcluster.CreateWithKubeconfigPath(b.book.Path(kindKubeconfig)),
			kindcluster.CreateWithRetain(true))
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failed := kindexec.RunErrorForError(err); failed != nil {
		return fmt.Errorf("%w\n%s", err, lastLines(redact.Text(string(failed.Output))))
	}
	return err
}

// ensureImage has the Docker engine pull an image that it lacks.
func (b *build) ensureImage(ctx context.Context, image string) error {
	_, err := b.docker(ctx, "image", "inspect", "--format", "{{.Id}}", image)
	if err != nil {
		_, err = b.docker(ctx, "pull", "--quiet", image)
	}
	return err
}

func lastLines(text string) string {
	const kept = 30
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return "    " + strings.Join(lines[max(0, len(lines)-kept):], "\n    ")
}

// environmentLock guards the process's environment, which is the only way to tell kind of a network or a docker.
var environmentLock sync.Mutex

func (b *build) withKindEnvironment(work func() error) error {
	environmentLock.Lock()
	defer environmentLock.Unlock()
	variables := map[string]string{}
	if b.DockerOnVM {
		var err error
		if variables, err = relay.Install(b.book.Path("relay"), b.machines.Linux, !b.InCloud); err != nil {
			return err
		}
		defer os.RemoveAll(b.book.Path("relay"))
	}
	variables["KIND_EXPERIMENTAL_DOCKER_NETWORK"] = b.cfg.Name
	variables["NO_PROXY"] = b.withoutProxy()
	for name, value := range variables {
		if old, wasSet := os.LookupEnv(name); wasSet {
			defer os.Setenv(name, old)
		} else {
			defer os.Unsetenv(name)
		}
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return work()
}

// withoutProxy lists what the nodes reach directly. kind gives them this process's proxy, or that of Docker's
// configuration, through which the API server would otherwise send the logs and exec of Windows pods.
func (b *build) withoutProxy() string {
	direct := cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"), dockerconfig.LoadDefaultConfigFile(io.Discard).Proxies["default"].NoProxy)
	for _, peer := range b.Peers {
		direct += "," + peer.String()
	}
	return strings.TrimPrefix(direct, ",")
}

// nodes lists the containers of our cluster. Those of a namesake are on another network.
func (b *build) nodes(ctx context.Context) ([]string, error) {
	if id, err := b.ourNetwork(ctx); id == "" || err != nil {
		return nil, err
	}
	out, err := b.docker(ctx, "ps", "--all", "--format", "{{.Names}}", "--filter", "label="+docker.ClusterLabel+"="+b.cfg.Name, "--filter", "network="+b.cfg.Name)
	return strings.Fields(out), err
}

func (b *build) removeNodes(ctx context.Context) error {
	nodes, err := b.nodes(ctx)
	if len(nodes) > 0 && err == nil {
		_, err = b.docker(ctx, append([]string{"rm", "--force", "--volumes"}, nodes...)...)
	}
	return err
}
