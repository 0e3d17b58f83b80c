package programs

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func requirements(module string) map[string]string {
	versions := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^\t(\S+) (v\S+)`).FindAllStringSubmatch(module, -1) {
		versions[match[1]] = match[2]
	}
	return versions
}

// A different version of anything below client-go has it compiled twice, which costs a first run minutes.
func TestClientLibrariesMatchTheMainModule(t *testing.T) {
	g := NewWithT(t)
	mainModule, err := os.ReadFile("../../../../go.mod")
	g.Expect(err).NotTo(HaveOccurred())
	belowClient := regexp.MustCompile(`^(k8s\.io/|sigs\.k8s\.io/(json|yaml|structured)|golang\.org/x/(net|sys|text|term|time|oauth2)$|github\.com/(go-logr|go-openapi|fxamacker)/|google\.golang\.org/protobuf|go\.yaml\.in/)`)
	pinned := requirements(goMod)
	for module, version := range requirements(string(mainModule)) {
		ours := pinned[module]
		g.Expect(ours != "" && ours != version && belowClient.MatchString(module)).To(BeFalse(), "go.mod has %s %s, and module/go.mod.txt has %s: see docs/extending.md", module, version, ours)
	}
}

func TestVersionsArePinned(t *testing.T) {
	g := NewWithT(t)
	g.Expect(requirements(goMod)[MetalLBManifest.module]).To(Equal(MetalLBVersion))
	for _, version := range FlannelVersions {
		g.Expect(goSum).To(ContainSubstring(FlannelManifest.module+" "+version+" h1:"), "module/go.sum.txt lacks Flannel %s", version)
	}
}

func TestMicromambaIsFetchedOnceAndChecked(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("PATH", "")
	served := "the program"
	release := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".sha256") {
			fmt.Fprintf(w, "%x\n", sha256.Sum256([]byte("the program")))
		} else {
			fmt.Fprint(w, served)
		}
	}))
	defer release.Close()
	cache := Cache{Dir: t.TempDir(), Say: t.Logf}

	served = "something else"
	_, err := cache.micromamba(t.Context(), release.URL)
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("checksum"))
	served = "the program"
	for range 2 {
		path, err := cache.micromamba(t.Context(), release.URL)
		content, _ := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(content)).To(Equal("the program"))
		release.Close()
	}
}

// actions/setup-go installs exactly the version of a go-version-file, and sets GOTOOLCHAIN=local (src/installer.ts, src/main.ts).
func TestWorkflowsGetAGoThatCanCompileTheLab(t *testing.T) {
	g := NewWithT(t)
	minor := regexp.MustCompile(`(?m)^go (1\.\d+)`).FindStringSubmatch(goMod)[1]
	workflows, _ := filepath.Glob("../../../../.github/workflows/*.yaml")
	g.Expect(workflows).NotTo(BeEmpty())
	for _, path := range workflows {
		text, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		newest := regexp.MustCompile(`go-version: "`+minor+`"\n +check-latest: true`).FindAll(text, -1)
		g.Expect(newest).To(HaveLen(strings.Count(string(text), "actions/setup-go")), path)
	}
}
