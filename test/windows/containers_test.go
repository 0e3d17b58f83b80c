//go:build windowscontainers

// Package windows runs the pods that fixtures renders in the real images, under Docker on Windows Server.
// It needs no cluster, and is the nearest that a hosted CI runner comes to a Windows node.
package windows

import (
	"context"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const patience = 3 * time.Minute

func TestTheRealImagesRunOurPods(t *testing.T) {
	g := NewWithT(t)
	// The kernel's version reads "10.0 20348 (...)".
	host := strings.Fields(docker(t, "info", "--format", "{{.OSType}} {{.KernelVersion}}"))
	NewWithT(t).Expect(host[0]).To(Equal("windows"), "this test needs Docker with Windows containers")
	build, err := strconv.Atoi(host[2])
	g.Expect(err).To(Succeed())
	node, manifests := &fixtures.Node{Name: "runner", OS: result.Windows, Build: build}, fixtures.Manifests{RunID: "docker"}
	installer := &probe.AgentInstaller{Stall: time.Minute}

	client := start(t, manifests.ClientPod(node, fixtures.Client))
	installed, err := installer.Deliver(t.Context(), client, probe.Homes)
	g.Expect(err).To(Succeed())
	t.Logf("the agent is at %s", installed.Path)
	vantage := probe.NewStreams(t.Context(), 1).Vantage(probe.Launch(client, installed.Path), new(probe.Budgets).Local())

	t.Run("the backend becomes the agent and serves", func(t *testing.T) {
		g := NewWithT(t)
		backend := start(t, manifests.BackendPod(node, fixtures.Backend))
		installed, err := installer.Deliver(t.Context(), backend, probe.Homes)
		g.Expect(err).To(Succeed())
		g.Expect(installer.Announce(t.Context(), backend, installed)).To(Succeed())
		web := backend.address(agent.HTTPPort)
		await(t, vantage, agent.Request{Kind: agent.KindHTTP, Address: web, Path: "/"}, agent.OK, backend.pod)
		await(t, vantage, agent.Request{Kind: agent.KindUDP, Address: backend.address(agent.UDPPort)}, agent.OK, backend.pod)
		await(t, vantage, agent.Request{Kind: agent.KindDownload, Address: web, Size: 256 << 10}, agent.OK, backend.pod)
		await(t, vantage, agent.Request{Kind: agent.KindUpload, Address: web, Size: 256 << 10}, agent.OK, backend.pod)
		await(t, vantage, agent.Request{Kind: agent.KindConnect, Address: backend.address(1)}, agent.Refused, "")
	})
	t.Run("porter serves", func(t *testing.T) {
		porter := start(t, manifests.PorterPod(node, "porter"))
		await(t, vantage, agent.Request{Kind: agent.KindHTTP, Address: porter.address(agent.HTTPPort), Path: "/"}, agent.OK, porter.pod)
	})
	t.Run("IIS serves its pod's name", func(t *testing.T) {
		pod, err := manifests.IISPod(node, fixtures.IIS)
		NewWithT(t).Expect(err).To(Succeed())
		iis := start(t, pod)
		for _, path := range []string{pod.Spec.Containers[0].ReadinessProbe.HTTPGet.Path, "/", "/iis/"} {
			await(t, vantage, agent.Request{Kind: agent.KindHTTP, Address: iis.address(fixtures.IISPort), Path: path}, agent.OK, iis.pod)
		}
	})
}

// container stands for a pod. Programs run in it through docker exec, as they would through the kubelet.
type container struct {
	probe.Command
	pod, ip string
}

func (c container) address(port int) string { return net.JoinHostPort(c.ip, strconv.Itoa(port)) }

// start does for the pod what a kubelet would.
func start(t *testing.T, pod *corev1.Pod) container {
	t.Helper()
	spec := pod.Spec.Containers[0]
	args := []string{"run", "--detach", "--isolation", "process", "--entrypoint", spec.Command[0]}
	if security := pod.Spec.SecurityContext; security != nil {
		args = append(args, "--user", *security.WindowsOptions.RunAsUserName)
	}
	for _, variable := range spec.Env {
		value := strings.ReplaceAll(variable.Value, "$(POD_NAME)", pod.Name)
		if variable.ValueFrom != nil {
			value = pod.Name
		}
		args = append(args, "--env", variable.Name+"="+value)
	}
	for _, mount := range spec.VolumeMounts {
		// Like the kubelet's folder, this one inherits the permissions of C:\.
		emptyDir, err := os.MkdirTemp(`C:\`, "hybrid-e2e-test-")
		NewWithT(t).Expect(err).To(Succeed())
		t.Cleanup(func() { _ = os.RemoveAll(emptyDir) })
		args = append(args, "--volume", emptyDir+":C:"+strings.ReplaceAll(mount.MountPath, "/", `\`))
	}
	id := docker(t, append(append(args, spec.Image), spec.Command[1:]...)...)
	t.Cleanup(func() {
		if log, _ := exec.Command("docker", "logs", id).CombinedOutput(); t.Failed() {
			t.Logf("the log of %s:\n%s", pod.Name, log)
		}
		docker(t, "rm", "--force", id)
	})
	ip := docker(t, "inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}", id)
	return container{probe.Command{Prefix: []string{"docker", "exec", "--interactive", id}}, pod.Name, ip}
}

func await(t *testing.T, from *probe.Vantage, request agent.Request, want agent.Outcome, identity string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	request.Timeout = 5 * time.Second
	for {
		response := from.Probe(t.Context(), request)
		if response.Outcome == want && response.Identity == identity {
			return
		}
		if probe.Sleep(ctx, time.Second) != nil {
			t.Fatalf("%+v: want %s from %q, got %+v", request, want, identity, response)
		}
	}
}

func docker(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("docker", args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(output))
}
