//go:build lab && full

package lab_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// allText joins the files of a folder, with archives unzipped.
func allText(g Gomega, dir string) string {
	var all strings.Builder
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		if unzipped, notZipped := gzip.NewReader(strings.NewReader(string(text))); notZipped == nil {
			text, err = io.ReadAll(unzipped)
			g.Expect(err).NotTo(HaveOccurred())
		}
		all.Write(text)
	}
	return all.String()
}

func TestSurvivePlantedSecretsWhichNothingWrites(t *testing.T) {
	lab, g, random := labtest.Shared(t), NewWithT(t), rand.New(rand.NewPCG(12, 0))
	var secrets []string
	secret := func() string {
		secrets = append(secrets, fmt.Sprintf("planted%x", random.Uint64()))
		return secrets[len(secrets)-1]
	}
	forms := []string{
		"https://%s@git.example/x.git", "map[Authorization:[Basic %s]]", "docker login -u me -p %s", "<Password>%s</Password>",
		"STORAGE_KEY=%s", "cmdkey /pass:%s", "ConvertTo-SecureString -AsPlainText %s -Force", "https://x.example/?code=%s",
	}
	// These have no name where they are printed, and can be known only from where they were set.
	inAPod, inACommand := secret(), secret()
	message := "Failed to create pod sandbox: login " + inAPod + " refused"
	for _, i := range random.Perm(len(forms)) {
		message += ", " + fmt.Sprintf(forms[i], secret())
	}
	event := func(namespace, kind, name, text string) string {
		return fmt.Sprintf(`kubectl -n %s create -f - <<END
{"apiVersion": "v1", "kind": "Event", "metadata": {"name": "planted"}, "type": "Warning", "reason": "FailedCreatePodSandBox", "message": %q,
 "lastTimestamp": "$(date -u +%%FT%%TZ)", "involvedObject": {"kind": %q, "name": %q, "namespace": %[1]q}}
END
`, namespace, text, kind, name)
	}
	const flannel = "kubectl -n kube-flannel "
	t.Cleanup(func() { lab.Shell(t, "kubectl delete namespace team-b;"+flannel+"delete pod/planted event/planted") })
	lab.Shell(t, "kubectl create namespace team-b\n"+event("team-b", "Pod", "billing", "Failed to create pod sandbox: a customer lives at 1 Tenant Street")+
		flannel+"run planted --image "+agnhostImage(t)+` --overrides '{"spec": {"nodeName": "linux-1", "terminationGracePeriodSeconds": 0}}' --env DB_PASSWORD=`+inAPod+" -- pause\n"+
		event("kube-flannel", "Pod", "planted", message))

	run := lab.Run(t, "--focus", `pod-to-pod\] TCP from linux to windows`,
		"--outside", "exec:env API_TOKEN="+secret()+" "+labtest.Binary()+" lab exec outside --",
		"--during", "DB_PASSWORD="+inACommand+`; echo "signed in with $DB_PASSWORD"; exit 1`)
	ofRun := run.String() + allText(g, run.Dir)
	g.Expect(ofRun).To(ContainSubstring("signed in with [redacted]"))
	g.Expect(ofRun).NotTo(Or(ContainSubstring("Tenant Street"), ContainSubstring("team-b")))

	dir, paste := t.TempDir(), filepath.Join(t.TempDir(), "paste")
	lab.Shell(t, flannel+"get event/planted pod/planted -o yaml >"+paste)
	written := map[string]string{"run": ofRun}
	for _, format := range []string{"text", "json"} {
		bundle := filepath.Join(dir, "bundle.tar.gz")
		written["doctor "+format] = lab.Try(t, "doctor", "--kubeconfig", lab.Kubeconfig(t), "--output", format, "--bundle", bundle).String() + allText(g, dir)
		written["explain "+format] = lab.Try(t, "explain", "--output", format, paste, bundle, filepath.Join(run.Dir, "bundle.tar.gz")).String()
		g.Expect(written["doctor "+format]).To(ContainSubstring("login [redacted] refused"))
	}
	for command, text := range written {
		for _, planted := range secrets {
			NewWithT(t).Expect(strings.Index(text, planted)).To(BeNumerically("<", 0), command)
		}
	}
}
