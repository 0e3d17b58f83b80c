// Package apiproxy stands on loopback between the harness and a lab's API server, where a test can see and spoil requests.
package apiproxy

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Hook sees each request first, and returns true if it has answered it.
type Hook func(http.ResponseWriter, *http.Request) (answered bool)

// Proxy passes requests on with the lab's own credentials.
type Proxy struct {
	// Kubeconfig is the lab's, with the proxy as its server.
	Kubeconfig string

	mu    sync.Mutex
	conns []net.Conn
}

// Start serves on the listener, or on a new one if that is nil, until the test ends.
func Start(t testing.TB, kubeconfig string, listener net.Listener, hook Hook) *Proxy {
	t.Helper()
	check := func(err error) {
		t.Helper()
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	check(err)
	// Only HTTP/1.1 can upgrade to the stream of an exec.
	config.NextProtos = []string{"http/1.1"}
	transport, err := rest.TransportFor(config)
	check(err)
	target, err := url.Parse(config.Host)
	check(err)
	forward := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport,
		FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
	}

	proxy := &Proxy{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hook == nil || !hook(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	if listener != nil {
		check(server.Listener.Close())
		server.Listener = listener
	}
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		proxy.mu.Lock()
		defer proxy.mu.Unlock()
		proxy.conns = append(proxy.conns, conn)
		return ctx
	}
	server.Start()
	t.Cleanup(func() {
		proxy.Cut()
		_ = server.Config.Close()
	})

	file, err := clientcmd.LoadFromFile(kubeconfig)
	check(err)
	for _, entry := range file.Clusters {
		entry.Server, entry.CertificateAuthority, entry.CertificateAuthorityData = server.URL, "", nil
	}
	check(clientcmd.WriteToFile(*file, proxy.Kubeconfig))
	return proxy
}

// Cut closes every connection, watches and exec streams included.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
	p.conns = nil
}
