//go:build kind

package kind

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/hybrid-e2e/hybrid-e2e/infra/builder"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
)

// The stand-ins have a subnet of their own, in the range set aside for benchmarks. This machine is its router.
// There are two, so that the specs between Windows nodes run.
var (
	standInAddresses = []netip.Addr{netip.MustParseAddr("198.19.1.21"), netip.MustParseAddr("198.19.1.22")}
	routerAddress    = netip.MustParseAddr("198.19.1.1")
	mirrorAddress    = netip.AddrPortFrom(routerAddress, 5000)
)

const (
	standInSwitch  = "stand-ins"
	firstProxyPort = 6444
	linuxCRISocket = "unix:///run/containerd/containerd.sock"
)

// standIn is a Linux machine outside Docker's networks that joins as a Windows one does, and then passes for one.
type standIn struct {
	t               *testing.T
	parts           *lab.Parts
	name, container string
	address         netip.Addr
	proxy           netip.AddrPort
	// wasReset is set when the provider takes the machine out of the cluster.
	wasReset bool
}

var _ builder.Worker = (*standIn)(nil)

// startStandIns boots machines on one switch, with an address and no route, so that they need the one in the join settings.
func startStandIns(t *testing.T, parts *lab.Parts, image string) map[string]*standIn {
	t.Helper()
	must(t, asRoot("ip", "link", "add", standInSwitch, "up", "type", "bridge")...)
	t.Cleanup(func() { must(t, asRoot("ip", "link", "delete", standInSwitch)...) })
	must(t, asRoot("ip", "address", "add", routerAddress.String()+"/24", "dev", standInSwitch)...)
	// Docker would drop what a real switch carries.
	switched := func(action string) {
		must(t, asRoot("iptables", "--wait", action, "DOCKER-USER", "-i", standInSwitch, "-o", standInSwitch, "-j", "ACCEPT")...)
	}
	switched("-I")
	t.Cleanup(func() { switched("-D") })

	machines := map[string]*standIn{}
	for i, address := range standInAddresses {
		name := fmt.Sprintf("windows-%d", i+1)
		machines[name] = &standIn{
			t: t, parts: parts, name: name, container: clusterName + "-" + name,
			address: address, proxy: netip.AddrPortFrom(routerAddress, firstProxyPort+uint16(i)),
		}
		machines[name].boot(image)
	}
	return machines
}

func (s *standIn) boot(image string) {
	t := s.t
	must(t, "docker", "run", "--detach", "--tty", "--name", s.container, "--hostname", s.name, "--network", "none",
		"--privileged", "--cgroupns", "private", "--tmpfs", "/run", "--tmpfs", "/tmp", "--volume", "/var", "--volume", "/lib/modules:/lib/modules:ro",
		"--entrypoint", "bash", image, "-c", bootScript)
	t.Cleanup(func() { must(t, "docker", "rm", "--force", "--volumes", s.container) })

	pid := must(t, "docker", "inspect", "--format", "{{.State.Pid}}", s.container)
	must(t, asRoot("ip", "link", "add", "to-"+s.name, "up", "master", standInSwitch, "type", "veth", "peer", "name", "eth0", "netns", pid)...)
	const plugIn = `ip address add "$1/24" dev eth0; ip link set eth0 up; ethtool --offload eth0 tx off; echo "$1 $2" >>/etc/hosts`
	_, err := s.sh(t.Context(), "", plugIn, s.address.String(), s.name)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
}

func (s *standIn) sh(ctx context.Context, stdin, script string, args ...string) (string, error) {
	return run(ctx, stdin, append([]string{"docker", "exec", "--interactive", s.container, "bash", "-ec", script, "sh"}, args...)...)
}

func (s *standIn) write(ctx context.Context, path, text string) error {
	_, err := s.sh(ctx, text, `umask 077; mkdir -p "${1%/*}"; cat >"$1"`, path)
	return err
}

func (s *standIn) Name() string        { return s.name }
func (s *standIn) Address() netip.Addr { return s.address }

func (s *standIn) Prepare(ctx context.Context) error {
	err := errors.Join(
		s.write(ctx, "/etc/systemd/system/kubelet.service", kubeletService),
		s.write(ctx, "/etc/containerd/certs.d/_default/hosts.toml", fmt.Sprintf("[host.\"http://%s\"]\n", mirrorAddress)))
	// A HostProcess pod sees its node's files.
	for _, folder := range []string{"/run/flannel", "/opt/cni/bin", "/etc/cni/net.d"} {
		_, failed := s.sh(ctx, "", shareFolderScript, folder, "/node"+folder, "rw")
		err = errors.Join(err, failed)
	}
	_, copyErr := run(ctx, "", "docker", "cp", s.parts.Programs+"/cni/bridge", s.container+":/opt/cni/bin/")
	_, restartErr := s.sh(ctx, "", `
		printf '[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "/etc/containerd/certs.d"\n' >>/etc/containerd/config.toml
		sysctl -q net.ipv4.ip_forward=1
		systemctl daemon-reload
		systemctl restart containerd`)
	return errors.Join(err, copyErr, restartErr)
}

func (s *standIn) Reach(ctx context.Context, join builder.Join) error {
	// The default route is for Flannel to find its uplink by. It comes last, so that the check does not rely on it.
	_, err := s.sh(ctx, "", `
		grep -q "$1" /etc/hosts || echo "$2 $1" >>/etc/hosts
		ip route replace "$3" via "$4"
		timeout 5 bash -c ': <>"/dev/tcp/${0%:*}/${0#*:}"' "$5"
		ip route replace default via "$4"`,
		join.ControlPlaneName, join.ControlPlaneAddress.String(), join.Route.Destination.String(), join.Route.Gateway.String(), join.Endpoint())
	return err
}

// Join lets the kubelet get its certificate as on Windows. Only then does it register, through the lab's translating proxy.
func (s *standIn) Join(ctx context.Context, join builder.Join) error {
	if err := errors.Join(s.setKubeletFlags(ctx, "--register-node=false"), s.write(ctx, "/etc/join.yaml", join.KubeadmConfig(s.name, linuxCRISocket))); err != nil {
		return err
	}
	// The checks of the kernel are not for a container, and kind skips them too.
	if _, err := s.sh(ctx, "", "kubeadm join --config /etc/join.yaml --ignore-preflight-errors=SystemVerification,Swap"); err != nil {
		return err
	}
	transport, err := s.kubeletTransport(ctx)
	if err != nil {
		return err
	}
	apiServer := &url.URL{Scheme: "https", Host: strings.Replace(join.Endpoint(), join.ControlPlaneName, join.ControlPlaneAddress.String(), 1)}
	err = errors.Join(
		serve(s.t, s.proxy, s.parts.Proxy(apiServer, transport)),
		s.write(ctx, "/etc/proxy.kubeconfig", fmt.Sprintf(proxyKubeconfig, s.proxy)),
		s.setKubeletFlags(ctx, "--kubeconfig=/etc/proxy.kubeconfig", "--bootstrap-kubeconfig=", "--rotate-certificates=false",
			"--kube-api-content-type=application/json", "--node-labels="+labels.FormatLabels(s.parts.Labels(s.address))))
	if err == nil {
		_, err = s.sh(ctx, "", "systemctl restart kubelet")
	}
	return err
}

// setKubeletFlags gives the kubelet the flags of a Windows node, as far as Linux has them, and then the extra ones.
func (s *standIn) setKubeletFlags(ctx context.Context, extra ...string) error {
	var flags []string
	for _, flag := range windowsnode.KubeletFlags(s.name, s.address) {
		if !strings.HasPrefix(flag, "--windows-") {
			flags = append(flags, strings.NewReplacer(windowsnode.CRISocket, linuxCRISocket, "=C:/", "=/").Replace(flag))
		}
	}
	// Windows ignores the cluster's cgroup settings.
	flags = append(flags, "--cgroup-driver=cgroupfs", "--cgroup-root=/")
	return s.write(ctx, "/etc/kubelet.env", "FLAGS="+strings.Join(append(flags, extra...), " ")+"\n")
}

func (s *standIn) kubeletTransport(ctx context.Context) (http.RoundTripper, error) {
	pair, pairErr := s.sh(ctx, "", "cat /var/lib/kubelet/pki/kubelet-client-current.pem")
	authority, authorityErr := s.sh(ctx, "", "cat /etc/kubernetes/pki/ca.crt")
	certificate, err := tls.X509KeyPair([]byte(pair), []byte(pair))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(authority))
	transport := &http.Transport{TLSClientConfig: &tls.Config{Certificates: []tls.Certificate{certificate}, RootCAs: roots}, ForceAttemptHTTP2: true}
	return transport, errors.Join(pairErr, authorityErr, err)
}

func (s *standIn) Pull(ctx context.Context, images []string) error {
	_, err := s.sh(ctx, "", `for image; do ctr --namespace k8s.io images pull --hosts-dir /etc/containerd/certs.d "$image"; done`, images...)
	return err
}

func (s *standIn) Logs(ctx context.Context) (map[string][]string, error) {
	text, err := s.sh(ctx, "", "journalctl --unit containerd --lines 8 --no-pager --output cat")
	return map[string][]string{"containerd": strings.Split(text, "\n")}, err
}

func (s *standIn) Reset(context.Context) error {
	s.wasReset = true
	return nil
}
