apiVersion: hybrid-e2e/v1
provider: kind
name: $NAME
kubernetes: {version: $KUBERNETES, nodeImage: $NODE_IMAGE}
linux: {workers: 1}
windows:
  machines:
    - {name: windows-1, address: $FIRST, gateway: $ROUTER, keyFile: unused}
    - {name: windows-2, address: $SECOND, gateway: $ROUTER, keyFile: unused}
network: {underlay: 198.19.0.0/16}
cni: {name: flannel, version: $FLANNEL}
metallb: {version: $METALLB}
traefik: {version: $TRAEFIK}
images:
  replace:
    ghcr.io/flannel-io/flannel-cni-plugin: $FLANNEL_PLUGIN
  prePull: [registry.k8s.io/e2e-test-images/agnhost:2.66.1]
  mirrors:
    docker.io: $MIRROR
    ghcr.io: $MIRROR
    quay.io: $MIRROR
    registry.k8s.io: $MIRROR
downloads:
  github: $RELEASES
  githubRaw: $RELEASES
  kubernetes: $RELEASES
