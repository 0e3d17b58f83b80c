// Package calico stands in for Calico's CNI plugin on Windows, in a lab that runs Flannel.
//
// It reads the objects that the real one depends on, with the same account, and fails with the same words.
// So the fix that cures the real one cures this one too.
package calico

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// Kubeconfig is where a node keeps the plugin's credentials.
const Kubeconfig = "/etc/cni/net.d/calico-kubeconfig"

// Table is the nftables table in which the plugin cuts off nodes of its own subnet.
const Table = "calico"

var (
	configMaps  = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
	ipamConfigs = schema.GroupVersionResource{Group: "crd.projectcalico.org", Version: "v1", Resource: "ipamconfigs"}
	ipPools     = ipamConfigs.GroupVersion().WithResource("ippools")
)

// Plugin does what comes before a pod is wired up. If that fails, it prints a CNI error and returns a status other than 0.
func Plugin(ctx context.Context, out io.Writer) int {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	err := prepare(ctx)
	if err == nil {
		return 0
	}
	_ = json.NewEncoder(out).Encode(struct { // The status says enough if this fails.
		Code int    `json:"code"`
		Msg  string `json:"msg"`
	}{999, err.Error()})
	return 1
}

func prepare(ctx context.Context) error {
	c, err := cluster.Kubeconfig{Path: Kubeconfig}.Connect()
	if err != nil {
		return err
	}
	if err := admit(ctx, c.Dynamic); err != nil {
		return err
	}
	pools, err := c.Dynamic.Resource(ipPools).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	rules := fmt.Sprintf("add table inet %[1]s\ndelete table inet %[1]s\n", Table)
	for _, pool := range pools.Items {
		// Linux sends plain packets to nodes of its own subnet, as all of the lab's are, and Windows takes only VXLAN.
		if mode, _, _ := unstructured.NestedString(pool.Object, "spec", "vxlanMode"); mode == "CrossSubnet" {
			rules += "table inet " + Table + " { chain forward { type filter hook forward priority 0; iifname \"flannel.*\" drop; }; }\n"
		}
	}
	nft := exec.CommandContext(ctx, "nft", "-f", "-")
	nft.Stdin = strings.NewReader(rules)
	if output, err := nft.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// admit makes the checks on which the real plugin gives up, in its order.
func admit(ctx context.Context, client dynamic.Interface) error {
	kubeadm, err := client.Resource(configMaps).Namespace("kube-system").Get(ctx, "kubeadm-config", metav1.GetOptions{})
	if err != nil {
		return err
	}
	var settings struct{ ControlPlaneEndpoint string }
	text, _, _ := unstructured.NestedString(kubeadm.Object, "data", "ClusterConfiguration")
	if yaml.Unmarshal([]byte(text), &settings) != nil || settings.ControlPlaneEndpoint == "" {
		return errors.New(`error creating calico client: host must be a URL or a host:port pair: "https://"`)
	}

	config, err := client.Resource(ipamConfigs).Get(ctx, "default", metav1.GetOptions{})
	var strict bool
	switch {
	case apierrors.IsForbidden(err):
		return fmt.Errorf("connection is unauthorized: %w", err)
	case err == nil:
		strict, _, _ = unstructured.NestedBool(config.Object, "spec", "strictAffinity")
	case !apierrors.IsNotFound(err):
		return err
	}
	if !strict {
		return errors.New("global strict affinity should not be false for Windows node")
	}
	return nil
}
