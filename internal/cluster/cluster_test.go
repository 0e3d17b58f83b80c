package cluster

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"
)

func TestLoggingInIsNoPartOfTheFirstRequest(t *testing.T) {
	g, logins := NewWithT(t), filepath.Join(t.TempDir(), "logins")
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(`{"gitVersion": "` + r.Header.Get("Authorization") + `"}`))
	}))
	defer server.Close()
	c, err := New(&rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}, ExecProvider: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.NeverExecInteractiveMode, Command: "sh",
		Args: []string{"-c", `echo login >>"$0"; echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"abc"}}'`, logins},
	}}, "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.ReadFile(logins)).To(BeEquivalentTo("login\n"))
	g.Expect(c.Version(t.Context())).To(Equal("Bearer abc"))
	g.Expect(os.ReadFile(logins)).To(BeEquivalentTo("login\n"), "the plugin's answer is kept")
}

func TestRoomIsTheLesserOfPlacesAndAddresses(t *testing.T) {
	g := NewWithT(t)
	// An m5.large without prefix delegation.
	var node corev1.Node
	g.Expect(yaml.Unmarshal([]byte(`{metadata: {name: w}, status: {nodeInfo: {kubeletVersion: v1.33.4-eks-1},
  allocatable: {pods: "110", vpc.amazonaws.com/PrivateIPv4Address: "9"}}}`), &node)).To(Succeed())
	pods := []*corev1.Pod{{Spec: corev1.PodSpec{NodeName: "w"}}, {Spec: corev1.PodSpec{NodeName: "w", HostNetwork: true}}, {Spec: corev1.PodSpec{NodeName: "other"}}}
	g.Expect(PlatformOf([]*corev1.Node{&node}).RoomOn(&node, pods)).To(Equal(8))
	g.Expect(Platform{}.RoomOn(&node, pods)).To(Equal(108))
}
