package faults

import (
	"context"
	"fmt"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/control"
)

// shell runs a script inside each node. It and its arguments are templates.
func shell(selected selection, script string, args ...string) action {
	return onEach(selected, func(ctx context.Context, t *target, node string) error {
		texts := append([]string{script}, args...)
		for i := range texts {
			var err error
			if texts[i], err = t.render(ctx, node, texts[i]); err != nil {
				return err
			}
		}
		return control.Script(ctx, t.dir, node, "", texts[0], texts[1:]...)
	})
}

// nodeFile puts a file on each node, all at once, since containerd reads a CNI configuration the moment it appears.
func nodeFile(selected selection, path, content string) step {
	return step{
		do:   shell(selected, `printf %s "$2" >"$1.new"; chmod 755 "$1.new"; mv "$1.new" "$1"`, path, content),
		undo: shell(selected, `rm -f "$1"`, path),
	}
}

// cniConfig shadows Flannel's configuration with one that has this plugin alone.
func cniConfig(selected selection, plugin string) step {
	return nodeFile(selected, "/etc/cni/net.d/05-{{.ID}}.conflist", `{"name": "cbr0", "cniVersion": "1.0.0", "plugins": [`+plugin+`]}`)
}

// bridgeWith is the plugin that Flannel would set up, with other address management.
func bridgeWith(ipam string) string {
	return `{"type": "bridge", "isDefaultGateway": true, "mtu": 1450, "ipam": ` + ipam + `}`
}

// Where nftables sees a packet: before kube-proxy has rewritten it, on its way through the node, or to or from the node itself.
const (
	arriving   = "prerouting priority raw"
	forwarded  = "forward priority filter - 1"
	toNode     = "input priority filter - 1"
	fromNode   = "output priority filter - 1"
	vxlan      = "udp dport 4789 "
	offOverlay = `iifname "flannel.*" `
	opening    = "tcp flags & (syn | ack) == syn "
	fromPods   = `iifname "cni0" `
)

// firewall adds rules at one hook of each node.
func firewall(selected selection, hook, rules string) step {
	return nftables(selected, fmt.Sprintf("chain filter {\ntype filter hook %s\n%s\n}", hook, rules))
}

// nftables gives each node a table with this body.
func nftables(selected selection, body string) step {
	const table = "filter-{{.ID}}"
	return step{
		do:   inOrder(dropTable(selected, table), shell(selected, `printf 'table inet %s {\n%s\n}\n' "$1" "$2" | nft -f -`, table, body)),
		undo: dropTable(selected, table),
	}
}

func dropTable(selected selection, name string) action {
	return shell(selected, `nft "add table inet $1; delete table inet $1"`, name)
}

// signal sends a signal to a program of each node, if it runs there. The script sees only that node's processes.
func signal(selected selection, name, program string) action {
	return shell(selected, `for pid in $(busybox pidof "$2"); do kill -s "$1" "$pid"; done`, name, program)
}

func power(selected selection, verb control.Verb) action {
	return onEach(selected, func(ctx context.Context, t *target, node string) error {
		_, err := control.Call(ctx, t.dir, control.Request{Verb: verb, Host: node}, control.Streams{})
		return err
	})
}
