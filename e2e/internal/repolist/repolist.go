// Package repolist reads the image mirrors that jobs already give to Kubernetes' e2e framework.
package repolist

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
)

const (
	agnhostRepository = "registry.k8s.io/e2e-test-images"
	maxBytes          = 64 << 10
)

// Mirrors returns the mirrors that a file or URL names, or else that of KUBE_TEST_REPO_LIST.
func Mirrors(source string) (map[string]string, error) {
	if source = cmp.Or(source, os.Getenv("KUBE_TEST_REPO_LIST")); source == "" {
		return map[string]string{}, nil
	}
	var list struct {
		Agnhost string `yaml:"promoterE2eRegistry"`
	}
	text, err := read(source)
	if err == nil {
		err = yaml.Unmarshal(text, &list)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the image repository list %s: %w", source, err)
	}
	return map[string]string{agnhostRepository: cmp.Or(list.Agnhost, agnhostRepository)}, nil
}

func read(source string) ([]byte, error) {
	if !strings.HasPrefix(source, "https://") && !strings.HasPrefix(source, "http://") {
		return textfile.Read(source, maxBytes)
	}
	response, err := (&http.Client{Timeout: time.Minute}).Get(source)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return textfile.ReadAll(response.Body, maxBytes)
}
