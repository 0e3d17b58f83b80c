package addons

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell/pwshtest"
)

// pod is the script and environment of a rendered HostProcess DaemonSet.
type pod struct {
	Script string
	Env    []corev1.EnvVar
}

var releases = map[string]string{
	"FLANNEL_URL": "flanneld", "KUBE_PROXY_URL": "kube-proxy",
	"FLANNEL_PLUGIN_URL": "flannel-amd64.exe", "CNI_PLUGINS_URL": "host-local.exe", "SDN_PLUGINS_URL": "sdnoverlay.exe",
}

func podOf(t *testing.T, choice *Choice, name string) pod {
	t.Helper()
	addon := render(t, choice)
	var set appsv1.DaemonSet
	NewWithT(t).Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(addon.Find("DaemonSet", name).Object, &set, true)).To(Succeed())
	script, _, _ := unstructured.NestedString(addon.Find("ConfigMap", name).Object, "data", "start.ps1")
	p := pod{script, set.Spec.Template.Spec.Containers[0].Env}
	for i, variable := range p.Env {
		if variable.Value == sdnPluginsSHA256 {
			p.Env[i].Value = fmt.Sprintf("%x", sha256.Sum256([]byte(releases["SDN_PLUGINS_URL"])))
		}
	}
	return p
}

func (p pod) publish(t *testing.T, node *pwshtest.Windows) {
	t.Helper()
	for _, variable := range p.Env {
		if content, ok := releases[variable.Name]; ok {
			node.Eval(t, fmt.Sprintf("Publish-FakeRelease '%s' '%s'", variable.Value, content))
		}
	}
}

func (p pod) run(t *testing.T, node *pwshtest.Windows) error {
	t.Helper()
	text, err := json.Marshal(p)
	if result := node.Eval(t, `Start-FakePod "$input"`, string(text)); result != "0" {
		return errors.Join(err, errors.New(result))
	}
	return err
}

func TestWindowsPods(t *testing.T) {
	node := pwshtest.StartWindows(t, "testdata/node.ps1")
	forFlannel := Choose(configure(t, config.Flannel, nil))
	flannel, kubeProxy := podOf(t, forFlannel[0], "kube-flannel-ds-windows"), podOf(t, forFlannel[1], "kube-proxy-windows")
	const flannelMakesItsNetwork = `$global:OnSleep = { $Fake.Networks = @($Fake.Networks | Where-Object Name -eq External) + @{ Name = 'flannel.4096'; Subnets = @(@{ AddressPrefix = '10.244.3.0/24' }) } }`
	newNode := func(t *testing.T, pods ...pod) {
		node.Reset(t)
		node.Eval(t, flannelMakesItsNetwork)
		for _, p := range pods {
			p.publish(t, node)
		}
	}
	runBoth := func(t *testing.T) error {
		if err := flannel.run(t, node); err != nil {
			return err
		}
		return kubeProxy.run(t, node)
	}

	newNode(t, flannel, kubeProxy)
	NewWithT(t).Expect(runBoth(t)).To(Succeed())
	finished := node.State(t)

	t.Run("first run", func(t *testing.T) {
		const delegate = `(ConvertFrom-Json (Read-FakeFile C:\etc\cni\net.d\10-flannel.conf)).delegate.AdditionalArgs.Value`
		const kubeconfig = `(ConvertFrom-Json (Read-FakeFile C:\k\addons\flannel.kubeconfig))`
		node.Want(t, `$Fake.Networks[0].Name, $Fake.Networks[0].Type, $Fake.Networks[0].VSID`, "External,Overlay,9999")
		node.Want(t, `(Get-ChildItem C:\opt\cni\bin).Name`, "flannel.exe,host-local.exe,sdnoverlay.exe")
		node.Want(t, delegate+`.Type`, "OutBoundNAT,SDNROUTE,ProviderAddress")
		node.Want(t, delegate+`[0].Settings.Exceptions + `+delegate+`[2].Settings.ProviderAddress`, "10.96.0.0/16,10.244.0.0/16,10.77.1.21")
		node.Want(t, `(ConvertFrom-Json (Read-FakeFile C:\k\addons\net-conf.json)).Backend.VNI`, "4096")
		node.Want(t, kubeconfig+`.clusters.cluster.server, `+kubeconfig+`.users.user.tokenFile`, `https://10.77.8.2:6443,C:\hpc\var\run\secrets\kubernetes.io\serviceaccount\token`)
		node.Want(t, `$Fake.Started.flanneld.Split(' ') -like '--iface*'`, "--iface=10.77.1.21")
		node.Want(t, `$Fake.Started.kubeProxy.Split(' ') -match 'network|vip|dsr'`, "--network-name=flannel.4096,--source-vip=10.244.3.2")
	})
	t.Run("second run", func(t *testing.T) {
		node.Eval(t, "$Web.Clear()")
		NewWithT(t).Expect(runBoth(t)).To(Succeed())
		node.WantState(t, "after a restart of the pods", finished)
	})
	t.Run("a lease of another range", func(t *testing.T) {
		node.Eval(t, `$Fake.Networks[-1].Subnets[0].AddressPrefix = '10.244.4.0/24'`)
		NewWithT(t).Expect(kubeProxy.run(t, node)).To(Succeed())
		node.Want(t, `$Fake.Started.kubeProxy.Split(' ') -match 'vip'; (Get-ChildItem C:\var\lib\cni\networks\flannel.4096).Name`, "--source-vip=10.244.4.2,10.244.4.2")
	})
	t.Run("every download is listed", func(t *testing.T) {
		newNode(t, flannel, kubeProxy)
		NewWithT(t).Expect(runBoth(t)).To(Succeed())
		var fetched []string
		for _, call := range node.Calls(t) {
			if _, url, found := strings.Cut(call, " --url "); found {
				fetched = append(fetched, url)
			}
		}
		NewWithT(t).Expect(WindowsDownloads(configure(t, config.Flannel, nil))).To(ConsistOf(fetched))
	})
	t.Run("the daemon's status is the pod's", func(t *testing.T) {
		g := NewWithT(t)
		node.Eval(t, "$global:ExitCode = 9")
		err := flannel.run(t, node)
		g.Expect(err).To(HaveOccurred())
		g.Expect(err.Error()).To(Equal("9"))
	})
	t.Run("failure midway", func(t *testing.T) {
		newNode(t, flannel, kubeProxy)
		failed := node.FailEachCall(t, func() error { return runBoth(t) })
		NewWithT(t).Expect(len(failed)).To(BeNumerically(">=", 12), "only these calls were made: %q", failed)
		node.WantState(t, "after a failure of each call", finished)
	})
	t.Run("a download that was tampered with", func(t *testing.T) {
		g := NewWithT(t)
		newNode(t, kubeProxy)
		node.Eval(t, `$Web[@($Web.Keys -like '*.exe')[0]] = 'other'`)
		err := kubeProxy.run(t, node)
		g.Expect(err).To(HaveOccurred())
		g.Expect(err.Error()).To(ContainSubstring("checksum"))
		node.Want(t, `$Fake.Started.Count`, "0")
	})
	t.Run("kube-proxy waits for Calico", func(t *testing.T) {
		g := NewWithT(t)
		forCalico := podOf(t, Choose(configure(t, config.Calico, nil))[1], "kube-proxy-windows")
		newNode(t, forCalico)
		err := forCalico.run(t, node)
		g.Expect(err).To(HaveOccurred())
		g.Expect(err.Error()).To(ContainSubstring("gave up waiting for the HNS network Calico"))
		node.Eval(t, `$Fake.Networks = @(@{ Name = 'Calico' }); $global:OnSleep = { $Fake.Endpoints += @{ Name = 'Calico_ep'; IPAddress = '10.244.7.130' } }`)
		g.Expect(forCalico.run(t, node)).To(Succeed())
		node.Want(t, `$Fake.Started.kubeProxy.Split(' ') -match 'network|vip|dsr'`, "--network-name=Calico,--source-vip=10.244.7.130,--enable-dsr=true")
	})
}
