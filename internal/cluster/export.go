package cluster

import (
	"net/http"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// WriteKubeconfig writes, for its owner alone, a kubeconfig whose only context is this cluster's.
func (c *Cluster) WriteKubeconfig(path string) error {
	config := c.source.DeepCopy()
	if config == nil {
		config = kubeconfigOf(c.Config, c.Context)
	}
	if err := api.MinifyConfig(config); err != nil {
		return err
	}
	return clientcmd.WriteToFile(*config, path)
}

// kubeconfigOf serves a cluster that no file names: that of the pod's service account, or one that a program passed.
func kubeconfigOf(from *rest.Config, name string) *api.Config {
	server := &api.Cluster{
		Server: from.Host, TLSServerName: from.ServerName, InsecureSkipTLSVerify: from.Insecure, CertificateAuthorityData: from.CAData,
	}
	user := &api.AuthInfo{
		ClientCertificateData: from.CertData, ClientKeyData: from.KeyData, Token: from.BearerToken, TokenFile: from.BearerTokenFile,
		Username: from.Username, Password: from.Password, AuthProvider: from.AuthProvider, Exec: from.ExecProvider,
		Impersonate: from.Impersonate.UserName, ImpersonateUID: from.Impersonate.UID,
		ImpersonateGroups: from.Impersonate.Groups, ImpersonateUserExtra: from.Impersonate.Extra,
	}
	// A kubeconfig may not give both a file and its content.
	if len(from.CAData) == 0 {
		server.CertificateAuthority = from.CAFile
	}
	if len(from.CertData) == 0 {
		user.ClientCertificate = from.CertFile
	}
	if len(from.KeyData) == 0 {
		user.ClientKey = from.KeyFile
	}
	if address, _, err := rest.DefaultServerUrlFor(from); err == nil && from.Proxy != nil {
		if proxy, _ := from.Proxy(&http.Request{URL: address}); proxy != nil {
			server.ProxyURL = proxy.String()
		}
	}
	return &api.Config{
		CurrentContext: name, Contexts: map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters: map[string]*api.Cluster{name: server}, AuthInfos: map[string]*api.AuthInfo{name: user},
	}
}

// KubeconfigDir returns the folder of the kubeconfig that names the cluster, or "".
func (c *Cluster) KubeconfigDir() string {
	if c.source == nil {
		return ""
	}
	return filepath.Dir(c.source.Contexts[c.Context].LocationOfOrigin)
}
