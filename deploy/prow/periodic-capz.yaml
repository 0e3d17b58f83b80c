# An example for kubernetes/test-infra. CAPZ's ci-entrypoint.sh makes a cluster with Linux and Windows workers, runs its
# arguments with KUBECONFIG set, and removes the cluster. Take the image's current tag from a neighbouring job.
periodics:
  - name: ci-hybrid-e2e-capz-windows
    cluster: eks-prow-build-cluster
    interval: 12h
    decorate: true
    decoration_config:
      timeout: 3h
    labels:
      preset-azure-community: "true"
      preset-capz-windows-2022: "true"
      preset-dind-enabled: "true"
      preset-kind-volume-mounts: "true"
    extra_refs:
      - org: kubernetes-sigs
        repo: cluster-api-provider-azure
        base_ref: main
        path_alias: sigs.k8s.io/cluster-api-provider-azure
        workdir: true
      - org: kubernetes-sigs
        repo: cloud-provider-azure
        base_ref: master
        path_alias: sigs.k8s.io/cloud-provider-azure
      - org: hybrid-e2e
        repo: hybrid-e2e
        base_ref: main
    spec:
      serviceAccountName: azure
      containers:
        - image: gcr.io/k8s-staging-test-infra/kubekins-e2e:v20261123-d263e7ee5b-master
          command: [runner.sh, bash, -ec]
          args:
            # Building first costs no cluster time. The timeout leaves the job time to remove the cluster.
            - |
              source=$(go env GOPATH)/src/github.com/hybrid-e2e/hybrid-e2e
              make -C "$source" build suite
              exec ./scripts/ci-entrypoint.sh "$source/bin/e2e.test" --provider=skeleton --yes --require loadbalancer --timeout 90m
          env:
            - {name: TEST_WINDOWS, value: "true"}
            - {name: GINKGO_FOCUS, value: '\[sig-windows\]'}
          securityContext:
            privileged: true
          resources:
            requests: {cpu: 2, memory: 9Gi}
            limits: {cpu: 2, memory: 9Gi}
    annotations:
      testgrid-dashboards: sig-windows-signal
      testgrid-tab-name: capz-hybrid-e2e
