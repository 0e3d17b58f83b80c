- name: a refused pod is one finding, and no fault of the network
  want: [admission-refused error confirmed windows-1]
  says: [must have the label team, --pod-patch]
  never: [--agent-image]
  snapshot:
    run:
      specs:
        - &refused
          {stage: sandbox, check: created, state: failed, harnessError: true,
           refusals: [{kind: Pod, what: the Pod client-windows-1, node: windows-1, rule: "is forbidden: a pod must have the label team"}],
           paths: [{from: windows-1, to: windows-1, outcome: could-not-probe, detail: "is forbidden: a pod must have the label team"}]}
        - *refused

- name: refused NodePorts only skip their specs
  want: [admission-refused warning confirmed]
  says: [--skip nodeport]
  snapshot:
    run: {specs: [{stage: nodeport, state: skipped, refusals: [{kind: Service, what: the NodePort Services, stage: nodeport, rule: not here}]}]}

- name: the node that left is named, and not those that stayed
  want: [node-lost-during-run warning confirmed windows-2]
  without: [windows-2]
  snapshot:
    run:
      specs:
        - {stage: pod-to-pod, check: tcp, state: failed, harnessError: true, paths: [
            {from: linux-1, to: windows-2, outcome: could-not-probe, lostNode: windows-2}, {from: linux-2, to: windows-2, outcome: could-not-probe, lostNode: windows-2}]}

- name: a command of --during that fails has its own fix
  want: [could-not-probe warning confirmed]
  never: [--agent-image]
  snapshot:
    run: {specs: [{stage: disruption, check: during, state: failed, harnessError: true, paths: [{from: outside, to: command, outcome: could-not-probe, detail: exit status 1}]}]}

- name: a default denial in the run's namespace explains dead pod traffic
  want: [namespace-default-deny error confirmed linux-1 windows-1]
  objects:
    - &deny {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: team, name: deny}, spec: {podSelector: {}, policyTypes: [Ingress]}}
  snapshot: &dead
    run: {namespace: team, specs: [{stage: pod-to-pod, check: tcp, state: failed, paths: [{from: linux-1, to: windows-1, outcome: timeout}, {from: linux-2, to: windows-2, outcome: ok}]}]}

- name: a default denial that another policy lifts explains nothing
  want: [node-pair-traffic-fails error possible linux-1 windows-1]
  objects:
    - *deny
    - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: team, name: allow}, spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{}]}}
  snapshot: *dead

- name: an injected sidecar is named
  want: [sidecar-injected warning likely linux-1]
  says: [istio-proxy]
  objects:
    - apiVersion: v1
      kind: Pod
      metadata: {namespace: team, name: client-linux-1, labels: {hybrid-e2e/run: a}}
      spec: {nodeName: linux-1, containers: [{name: main}, {name: istio-proxy, image: istio/proxyv2}]}
      status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
  snapshot: {run: {namespace: team}}

- name: another's broken pod gives a run no finding, even in kube-system
  objects:
    - apiVersion: v1
      kind: Pod
      metadata: {namespace: kube-system, name: exporter}
      spec: {nodeName: windows-1, os: {name: windows}, containers: [{name: exporter}]}
      status: {containerStatuses: [{name: exporter, state: {waiting: {reason: ErrImagePull, message: 'failed to pull image "exporter": no match for platform in manifest: not found'}}}]}
  snapshot: {run: {namespace: team, specs: [{stage: sandbox, check: created, state: passed}]}}
