- name: the sandbox error of a later spec's pod leads
  want: [ipam-exhausted error likely windows-1]
  objects:
    - {apiVersion: v1, kind: Pod, metadata: {namespace: hybrid-e2e-now, name: scale-0, labels: {hybrid-e2e/run: now}}, spec: {nodeName: windows-1}}
    - apiVersion: v1
      kind: Event
      involvedObject: {kind: Pod, namespace: hybrid-e2e-now, name: scale-0}
      reason: FailedCreatePodSandBox
      message: &exhausted "Failed to create pod sandbox: failed to allocate for range 0: no IP addresses available in range set: 10.244.2.1-10.244.2.254"
  snapshot:
    run:
      namespace: hybrid-e2e-now
      specs: [{stage: churn, check: scale, state: failed, paths: [{from: windows-1, to: windows-1, outcome: not-ready, noSandbox: true, detail: *exhausted}]}]

- name: a pod that cannot reach a kubelet says nothing of the API server
  want: [host-traffic-fails error possible windows-1]
  snapshot:
    run:
      specs:
        - stage: path
          check: pod-to-node
          state: failed
          paths: [{from: windows-1, to: windows-1, outcome: timeout, detail: "dial tcp 10.0.0.5:10250: i/o timeout"}]

- name: the steps before a failure do not narrow it, and two stages give one finding
  want: [service-misses-change error possible]
  says: ["everywhere. All 3 of these paths fail"]
  snapshot:
    run:
      specs:
        - stage: service
          check: shared-backend
          labels: [extended]
          state: failed
          paths:
            - {from: linux-1, to: linux-2, variant: the second, outcome: ok}
            - {from: linux-1, to: linux-2, variant: "the second, deleted", outcome: wrong-backend}
        - stage: churn
          check: scale
          labels: [extended]
          state: failed
          paths:
            - {from: windows-1, to: windows-2, variant: one backend, outcome: ok}
            - {from: windows-1, to: windows-2, variant: scaled up, outcome: wrong-backend}
            - {from: windows-2, to: windows-2, variant: scaled up, outcome: wrong-backend}

- name: a target that every path has is not named
  want: [session-affinity-fails error possible]
  says: [to one backend everywhere]
  snapshot:
    run:
      specs:
        - stage: service
          check: session-affinity
          labels: [extended]
          state: failed
          paths: [{from: linux-1, to: service, outcome: wrong-backend}, {from: windows-1, to: service, outcome: wrong-backend}]
