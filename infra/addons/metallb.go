package addons

// MetalLB turns upstream's metallb-native.yaml into MetalLB in layer 2 mode, announced by Linux nodes only.
// The pool is a CIDR, or a range such as 192.0.2.200-192.0.2.250.
func MetalLB(manifest []byte, pool string) (*Addon, error) {
	addon, err := FromManifest("MetalLB", manifest)
	if err != nil {
		return nil, err
	}
	speaker, err := addon.need("DaemonSet", "speaker")
	if err != nil {
		return nil, err
	}
	return addon, addOwn(addon, "metallb-pool.yaml", struct{ Namespace, Pool string }{speaker.GetNamespace(), pool})
}
