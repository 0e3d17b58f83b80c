package windowsnode

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// kubeadm reset leaves all of this, by its own closing message, and Calico clears HNS only after a boot.
func usedAgain(t *testing.T, f *fixture) {
	f.up(t)
	f.Eval(t, `$Fake.Hns.PolicyLists = 'a', 'b'
		$Fake.Hns.Networks += 'External', 'Calico', 'flannel.4096' | ForEach-Object { @{ Name = $_; Type = 'Overlay' } }
		Write-FakeFile C:\var\lib\cni\networks\flannel.4096\10.244.3.2 kube-proxy-source-vip; Write-FakeFile C:\run\flannel\subnet.env old`)
	NewWithT(t).Expect(f.node.Reset(t.Context())).To(Succeed())
	f.Want(t, `$Fake.Hns.Networks.Name; $Fake.Hns.PolicyLists.Count; Test-Path C:\var\lib\cni, C:\run\flannel`, "nat,0,False,False")
	f.up(t)
	f.Want(t, "$Fake.Boots", "3")
}

func lastLogLines(t *testing.T, f *fixture) {
	g := NewWithT(t)
	g.Expect(f.node.Logs(t.Context())).To(BeEmpty())
	f.Eval(t, `foreach ($name in 'kubelet', 'containerd') { Write-FakeFile "C:\var\log\$name\$name.log" (('"x" ' * 900 + [char]10) * 40 + "$name failed") }`)
	logs, err := f.node.Logs(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(logs).To(HaveKeyWithValue("kubelet", ContainElement("kubelet failed")))
	g.Expect(logs).To(HaveKeyWithValue("containerd", ContainElement("containerd failed")))
	reply, _ := json.Marshal(logs)
	g.Expect(base64.StdEncoding.EncodedLen(len(reply))).To(BeNumerically("<", 4000), "Azure's Run Command returns the last 4 KiB")
}

func callerIsAdmitted(t *testing.T, f *fixture) {
	f.Eval(t, "$env:SSH_CLIENT = '192.0.2.10 50122 22'")
	NewWithT(t).Expect(f.node.Prepare(t.Context())).To(Succeed())
	f.Want(t, "$Fake.Rules.Values.From", "10.77.0.0/16,10.244.0.0/16,192.0.2.10")
}

func everyDownloadIsListed(t *testing.T, f *fixture) {
	NewWithT(t).Expect(f.node.Prepare(t.Context())).To(Succeed())
	var fetched []string
	for _, call := range f.Calls(t) {
		if _, url, found := strings.Cut(call, " --url "); found {
			fetched = append(fetched, url)
		}
	}
	NewWithT(t).Expect(Downloads(f.node.cfg)).To(ConsistOf(fetched))
}
