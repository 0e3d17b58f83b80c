package ledger

import "regexp"

// format1Steps maps the texts by which format 1 marked steps as done to their IDs.
var format1Steps = []struct{ text, id string }{
	{`Install Docker on the Linux VM`, "docker"},
	{`Create the routed network .*`, "kind/network"},
	{`Create \d+ Linux nodes, .*`, "kind/cluster"},
	{`Fit the Linux nodes for a hybrid network`, "kind/fit-nodes"},
	{`Revoke kind's well-known bootstrap token`, "kind/revoke-token"},
	{`Prepare (\S+): .*`, "prepare/$1"},
	{`Check that (\S+) reaches the API server with its own address`, "check-underlay/$1"},
	{`Join (\S+)`, "join/$1"},
	{`Check that the control plane reaches the kubelet of (\S+)`, "check-kubelet/$1"},
	{`Install (.+)`, "addon/$1"},
	{`Pull .* on (\S+)`, "pull/$1"},
	{`Wait for every node to be Ready`, "nodes-ready"},

	{`Route \S+ through the Linux VM`, "azure/route-table"},
	{`Create the Linux VM's public address`, "azure/ssh-address"},
	{`Create the way out to the internet`, "azure/nat-gateway"},
	{`Create the network \S+, with subnets .*`, "azure/network"},
	{`Create the VM (\S+) at .*`, "azure/vm/$1"},

	{`Create the folder of the VMs`, "hyperv/folder"},
	{`Make the Linux VM's disk and cloud-init seed`, "hyperv/linux-disk"},
	{`Make the Windows VMs' disks and answer files`, "hyperv/windows-disks"},
	{`Create the network \S+, with the host at .*`, "hyperv/network"},
	{`Wait for Windows Setup on (\S+)`, "hyperv/setup/$1"},
}

func fromFormat1(old record) record {
	for i, done := range old.Done {
		for _, step := range format1Steps {
			if text := regexp.MustCompile("^" + step.text + "$"); text.MatchString(done) {
				old.Done[i] = text.ReplaceAllString(done, step.id)
				break
			}
		}
	}
	old.Version = formatVersion
	return old
}
