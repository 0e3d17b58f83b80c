// Command dist writes the release archives and their checksums. It runs from the root of the checkout:
//
//	go run ./hack/dist [-version VERSION] [-out FOLDER] [OS/ARCH...]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	program       = "hybrid-e2e"
	versionSymbol = "github.com/hybrid-e2e/hybrid-e2e/internal/version.stamped"
)

var (
	releasePlatforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}
	// Every archive holds every agent, since they run on the nodes.
	agentPlatforms = []string{"linux/amd64", "linux/arm64", "windows/amd64"}
	extras         = []string{"LICENSE", "README.md", "deploy", "docs", "examples", "reports/result/report.schema.json"}
)

func main() {
	version := flag.String("version", "", "the version to stamp (default: devel)")
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	log.SetFlags(0)
	platforms := flag.Args()
	if len(platforms) == 0 {
		platforms = releasePlatforms
	}
	if err := release(cmp.Or(*version, "devel"), *out, platforms); err != nil {
		log.Fatal("dist: ", err)
	}
}

func release(version, out string, platforms []string) error {
	if strings.ContainsAny(version, `/\'" `) {
		return fmt.Errorf("the version %q cannot be part of a file's name", version)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "hybrid-e2e-dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	shared, err := filesUnder(extras)
	if err != nil {
		return err
	}
	for _, platform := range agentPlatforms {
		agent, err := build("./internal/agent/cmd", "agents/"+program+"-agent-"+strings.ReplaceAll(platform, "/", "-"), platform, "", work)
		if err != nil {
			return err
		}
		shared = append(shared, agent)
	}
	var checksums strings.Builder
	for _, platform := range platforms {
		cli, err := build("./cmd/"+program, program, platform, "-X "+versionSymbol+"="+version, work)
		if err != nil {
			return err
		}
		suite, err := build("./e2e", "e2e.test", platform, "-X "+versionSymbol+"="+version, work)
		if err != nil {
			return err
		}
		folder := program + "_" + version + "_" + strings.ReplaceAll(platform, "/", "_")
		name, pack := folder+".tar.gz", packTar
		if isWindows(platform) {
			name, pack = folder+".zip", packZip
		}
		digest, err := writeArchive(filepath.Join(out, name), pack, folder, append([]member{cli, suite}, shared...))
		if err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", digest, name)
		log.Print("wrote ", filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(checksums.String()), 0o644)
}

func isWindows(platform string) bool { return strings.HasPrefix(platform, "windows/") }

func build(pkg, name, platform, linkerFlags, work string) (member, error) {
	system, arch, ok := strings.Cut(platform, "/")
	if !ok {
		return member{}, fmt.Errorf("%q is not a platform such as linux/amd64", platform)
	}
	if isWindows(platform) {
		name += ".exe"
	}
	built := member{name: name, source: filepath.Join(work, name), mode: 0o755}
	verb := []string{"build"}
	if strings.Contains(name, ".test") {
		verb = []string{"test", "-c", "-vet=off"}
	}
	cmd := exec.Command("go", append(verb, "-trimpath", "-ldflags", "-s -w "+linkerFlags, "-o", built.source, pkg)...)
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0")
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return member{}, fmt.Errorf("building %s for %s: %w", pkg, platform, err)
	}
	return built, nil
}
