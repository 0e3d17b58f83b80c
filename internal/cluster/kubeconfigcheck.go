package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
)

const maxKubeconfigBytes = 16 << 20

// checkKubeconfig applies the limits before client-go reads the file.
func checkKubeconfig(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder, not a file")
	case info.Size() > maxKubeconfigBytes:
		return fmt.Errorf("it is over the limit of %d MiB", maxKubeconfigBytes>>20)
	case info.Mode()&fs.ModeDevice != 0 && path != os.DevNull:
		return errors.New("it is a device, not a file")
	case !info.Mode().IsRegular():
		// A pipe can be read only once.
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return inputlimit.CheckYAML(text)
}

// kubeconfigFaults finds the parts of client-go's errors that hold no values. The rest can quote every user's credentials.
var kubeconfigFaults = []struct {
	form    *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`duplicate name ("[^"]*") in list`), "the name $1 is in one list twice: rename or remove one of the two"},
	{regexp.MustCompile(`yaml: (line \d+: )?found character that cannot start any token`), "${1}it is not valid YAML: indent with spaces, and leave out Markdown's fences"},
	{regexp.MustCompile(`yaml: (line \d+: [a-z ]+(?:'.')?)`), "it is not valid YAML: $1"},
	{regexp.MustCompile(`no kind ("\w*") is registered for version ("[\w./]*")`), "it holds a $1 of version $2, and a kubeconfig is a Config of version v1"},
	{regexp.MustCompile(`cannot unmarshal (\w+) .*?into Go struct field \w*\.([\w.-]+)`), "the value of $2 cannot be of the type $1"},
	{regexp.MustCompile(`illegal base64 data`), "a value whose key ends in -data is not valid base64"},
	{regexp.MustCompile(`permission denied`), "permission denied"},
}

func withoutContent(err error) error {
	for _, fault := range kubeconfigFaults {
		if match := fault.form.FindStringSubmatchIndex(err.Error()); match != nil {
			return errors.New(string(fault.form.ExpandString(nil, fault.message, err.Error(), match)))
		}
	}
	return errors.New("it is not a kubeconfig in YAML or JSON: `kubectl config view` shows more")
}

// withoutURLCredentials takes the user and password of the kubeconfig's URLs out of an error that quotes one.
func withoutURLCredentials(err error, config api.Config) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	for _, entry := range config.Clusters {
		for _, address := range []string{entry.Server, entry.ProxyURL} {
			if bare := bareURL(address); bare != address {
				message = strings.NewReplacer(fmt.Sprintf("%q", address), fmt.Sprintf("%q", bare), address, bare).Replace(message)
			}
		}
	}
	return errors.New(message)
}

// bareURL removes the credentials of a URL, which need not be valid.
func bareURL(address string) string {
	at := strings.LastIndex(address, "@")
	if scheme, _, found := strings.Cut(address[:max(at, 0)], "://"); found {
		return scheme + "://" + address[at+1:]
	}
	return address[at+1:]
}
