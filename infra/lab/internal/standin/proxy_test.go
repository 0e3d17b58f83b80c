package standin

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

// proxyTo returns the URL of a proxy to which every client is the node at that address.
func proxyTo(t *testing.T, address string, apiServer http.HandlerFunc) string {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		apiServer(w, r)
	}))
	t.Cleanup(upstream.Close)
	proxy := Proxy(layout.Shape{Linux: 1, Windows: 2}, &url.URL{Scheme: "http", Host: upstream.Listener.Addr().String()}, http.DefaultTransport)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.RemoteAddr = address + ":1"
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func expectJSON(t *testing.T, got, want string) {
	t.Helper()
	g := NewWithT(t)
	var a, b object
	g.Expect(json.Unmarshal([]byte(got), &a)).To(Succeed())
	g.Expect(json.Unmarshal([]byte(want), &b)).To(Succeed())
	g.Expect(a).To(BeComparableTo(b))
}

func TestTranslation(t *testing.T) {
	for _, c := range []struct{ name, path, sent, arrives, answered, returns string }{{
		name: "a node", path: "/api/v1/nodes",
		sent:     `{"metadata":{"labels":{"kubernetes.io/os":"linux"}},"status":{"nodeInfo":{"operatingSystem":"linux","kernelVersion":"6.1","osImage":"Debian"}}}`,
		arrives:  `{"metadata":{"labels":{"kubernetes.io/os":"windows"}},"status":{"nodeInfo":{"operatingSystem":"windows","kernelVersion":"10.0.17763.7919","osImage":"Windows Server 2019 Datacenter"}}}`,
		answered: `{"metadata":{"labels":{"kubernetes.io/os":"windows"}},"status":{"nodeInfo":{"kernelVersion":"10.0.17763.7919","osImage":"Windows Server 2019 Datacenter"}}}`,
		returns:  `{"metadata":{"labels":{"kubernetes.io/os":"linux"}},"status":{"nodeInfo":{"kernelVersion":"6.1","osImage":"Debian"}}}`,
	}, {
		name: "a patch gains no field", path: "/api/v1/nodes/windows-2/status",
		sent: `{"status":{"conditions":[]}}`, arrives: `{"status":{"conditions":[]}}`, answered: `{}`, returns: `{}`,
	}, {
		name: "a Windows pod", path: "/api/v1/namespaces/a/pods/b/status", sent: `{}`, arrives: `{}`,
		answered: `{"spec":{"os":{"name":"windows"},"securityContext":{"windowsOptions":{"runAsUserName":"ContainerUser"}},"containers":[{"volumeMounts":[{"mountPath":"c:\\a\\b"}]}]}}`,
		returns:  `{"spec":{"os":{"name":"linux"},"securityContext":{},"containers":[{"securityContext":{"runAsUser":1000},"volumeMounts":[{"mountPath":"/a/b"}]}]}}`,
	}, {
		name: "a Linux pod is still refused", path: "/api/v1/pods", sent: `{}`, arrives: `{}`,
		answered: `{"items":[{"spec":{"nodeSelector":{"kubernetes.io/os":"linux"}}}]}`,
		returns:  `{"items":[{"spec":{"nodeSelector":{"kubernetes.io/os":"windows"}}}]}`,
	}, {
		name: "another resource", path: "/api/v1/namespaces/pods/events",
		sent: `{"spec":{"os":{"name":"windows"}}}`, arrives: `{"spec":{"os":{"name":"windows"}}}`,
		answered: `{"spec":{"os":{"name":"windows"}}}`, returns: `{"spec":{"os":{"name":"windows"}}}`,
	}} {
		t.Run(c.name, func(t *testing.T) {
			proxy := proxyTo(t, "198.18.0.102", func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				expectJSON(t, string(body), c.arrives)
				fmt.Fprint(w, c.answered)
			})
			response, err := http.Post(proxy+c.path, "application/json", strings.NewReader(c.sent))
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			expectJSON(t, string(body), c.returns)
		})
	}
}

func TestAWatchIsTranslatedAsItComes(t *testing.T) {
	proxy := proxyTo(t, "198.18.0.101", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, `{"type":"ADDED","object":{"spec":{"os":{"name":"windows"}}}}`)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	response, err := http.Get(proxy + "/api/v1/pods?watch=true")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	event, _ := bufio.NewReader(response.Body).ReadString('\n')
	expectJSON(t, event, `{"type":"ADDED","object":{"spec":{"os":{"name":"linux"}}}}`)
}

func TestOnlyStandInsAreServed(t *testing.T) {
	g := NewWithT(t)
	response, err := http.Get(proxyTo(t, "198.18.0.11", func(http.ResponseWriter, *http.Request) {}) + "/api/v1/pods")
	g.Expect(err).NotTo(HaveOccurred())
	response.Body.Close()
	g.Expect(response.StatusCode).To(Equal(http.StatusForbidden))
}
