# Every secret here begins with "hush". The pod's name makes it one of the network's, whose configuration and log are collected.
apiVersion: v1
kind: Secret
metadata: {name: planted, namespace: kube-system}
stringData: {value: hush-in-a-secret}
---
apiVersion: v1
kind: Pod
metadata:
  name: cloud-node-manager-planted
  namespace: kube-system
  annotations: {example.com/note: hush-in-an-annotation, projectcalico.org/token: hush-in-a-kept-annotation}
spec:
  nodeName: linux-1
  terminationGracePeriodSeconds: 0
  containers:
    - name: planted
      image: registry.k8s.io/e2e-test-images/agnhost:2.66.1
      env:
        - {name: GREETING, value: hush-in-a-plain-variable}
        - {name: KUBE_TOKEN, value: hush-in-a-named-variable}
        - {name: FROM_SECRET, valueFrom: {secretKeyRef: {name: planted, key: value}}}
      command:
        - /bin/sh
        - -c
        - |
          echo "unable to create proxier: planted with $KUBE_TOKEN, password=$FROM_SECRET, at https://bob:$GREETING@192.0.2.1/"
          sleep 600
        - --token
        - hush-in-an-argument
