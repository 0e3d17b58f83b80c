//go:build kind

package kind

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var (
	//go:embed testdata/boot-stand-in.sh
	bootScript string
	//go:embed testdata/share-folder.sh
	shareFolderScript string
	//go:embed testdata/kubelet.service
	kubeletService string
	//go:embed testdata/proxy.kubeconfig
	proxyKubeconfig string
	//go:embed testdata/cluster.yaml
	clusterTemplate string
)

// run returns a command's standard output.
func run(ctx context.Context, stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stdin, command.Stderr = strings.NewReader(stdin), &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%.300s: %w\n%s%s", command, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// must also works in a cleanup, when the test's context has ended.
func must(t *testing.T, args ...string) string {
	t.Helper()
	out, err := run(context.WithoutCancel(t.Context()), "", args...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return out
}

func asRoot(args ...string) []string {
	if os.Geteuid() == 0 {
		return args
	}
	return append([]string{"sudo", "-n"}, args...)
}

// serve serves until the test ends.
func serve(t *testing.T, address netip.AddrPort, handler http.Handler) error {
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler}
	t.Cleanup(func() { server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}
