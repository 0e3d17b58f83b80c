package machine

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/images"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/standin"
)

// startControlPlane returns when all that a node talks to is serving.
func startControlPlane(dir layout.Dir, shape layout.Shape) error {
	admin, err := dir.KubeconfigFor(layout.Admin, layout.APIServer)
	if err != nil {
		return err
	}
	kubeconfig := dir.Path("run", "admin.conf")
	if err := clientcmd.WriteToFile(*admin, kubeconfig); err != nil {
		return err
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}

	go keepRunning(dir, "etcd", "--data-dir="+dir.Path("run", "etcd"), "--logger=zap", "--log-level=warn",
		"--listen-client-urls=http://127.0.0.1:2379", "--advertise-client-urls=http://127.0.0.1:2379", "--listen-peer-urls=http://127.0.0.1:2380")
	go keepRunning(dir, "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379",
		"--advertise-address="+layout.ControlPlaneIP, "--secure-port="+layout.APIPort, "--service-cluster-ip-range="+layout.ServiceCIDR+","+layout.ServiceCIDR6,
		"--tls-cert-file="+dir.Secret(layout.ServingCert), "--tls-private-key-file="+dir.Secret(layout.ServingKey),
		"--token-auth-file="+dir.Secret(layout.Tokens), "--authorization-mode=Node,RBAC",
		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--service-account-key-file="+dir.Secret(layout.ServiceAccountKey), "--service-account-signing-key-file="+dir.Secret(layout.ServiceAccountKey),
		"--kubelet-preferred-address-types=InternalIP", "--allow-privileged", "--profiling=false",
		// Some faults are admission policies. The cost estimate needs a newer etcd, and would fill the log with timeouts.
		"--feature-gates=MutatingAdmissionPolicy=true,SizeBasedListCostEstimate=false", "--runtime-config=admissionregistration.k8s.io/v1beta1=true")

	if err := serveNodes(dir, shape, config); err != nil {
		return err
	}
	if err := awaitAPIServer(config); err != nil {
		return fmt.Errorf("waiting for the API server, whose log is %s: %w", dir.Log("kube-apiserver"), err)
	}
	common := []string{"--kubeconfig=" + kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=300", "--kube-api-burst=600"}
	go keepRunning(dir, "kube-scheduler", common...)
	go keepRunning(dir, "kube-controller-manager", append(common,
		"--allocate-node-cidrs", "--cluster-cidr="+layout.PodCIDR, "--service-cluster-ip-range="+layout.ServiceCIDR,
		"--root-ca-file="+dir.Secret(layout.ServingCert), "--service-account-private-key-file="+dir.Secret(layout.ServiceAccountKey),
		"--node-monitor-period=1s", "--flex-volume-plugin-dir="+dir.Path("run", "flexvolume"))...)
	return nil
}

// keepRunning runs a program for as long as the lab lives.
func keepRunning(dir layout.Dir, program string, args ...string) {
	output, err := openLog(dir, program)
	if err != nil {
		log.Fatal(err)
	}
	for ; ; time.Sleep(time.Second) {
		cmd := exec.Command(dir.Program(program), args...)
		cmd.Stdout, cmd.Stderr = output, output
		// etcd 3.4 refuses to start on Arm without the first. The second trades memory for time.
		cmd.Env = []string{"ETCD_UNSUPPORTED_ARCH=arm64", "GOGC=200"}
		log.Printf("%s ended: %v", program, cmd.Run())
	}
}

// serveNodes starts the registry and the stand-ins' proxy.
func serveNodes(dir layout.Dir, shape layout.Shape, config *rest.Config) error {
	registry, err := images.NewRegistry(dir, shape)
	if err != nil {
		return err
	}
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(config))
	if err != nil {
		return err
	}
	proxy := standin.Proxy(shape, &url.URL{Scheme: "https", Host: layout.APIServer}, transport)
	registryPort, err := net.Listen("tcp", layout.Registry)
	if err != nil {
		return err
	}
	proxyPort, err := net.Listen("tcp", layout.StandInProxy)
	if err != nil {
		return err
	}
	go func() { log.Fatal(http.Serve(registryPort, registry)) }()
	go func() {
		log.Fatal(http.ServeTLS(proxyPort, proxy, dir.Secret(layout.ServingCert), dir.Secret(layout.ServingKey)))
	}()
	return nil
}

func awaitAPIServer(config *rest.Config) error {
	config.QPS = -1
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	// The command that starts the lab decides how long that may take.
	return wait.PollUntilContextCancel(context.Background(), 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		return client.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() == nil, nil
	})
}
