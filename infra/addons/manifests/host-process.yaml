apiVersion: v1
kind: ConfigMap
metadata:
  name: {{.Name}}
  namespace: {{printf "%q" .Namespace}}
data:
  start.ps1: {{printf "%q" .Script}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{.Name}}
  namespace: {{printf "%q" .Namespace}}
  labels:
    k8s-app: {{.Name}}
spec:
  selector:
    matchLabels:
      k8s-app: {{.Name}}
  template:
    metadata:
      labels:
        k8s-app: {{.Name}}
      annotations:
        # A new script makes new pods.
        hybrid-e2e/script-digest: "{{.ScriptDigest}}"
    spec:
      serviceAccountName: {{.ServiceAccount}}
      priorityClassName: system-node-critical
      hostNetwork: true
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: windows
      tolerations:
        - operator: Exists
      securityContext:
        windowsOptions:
          hostProcess: true
          runAsUserName: NT AUTHORITY\SYSTEM
      containers:
        - name: {{.Container}}
          image: {{.Image}}
          command:
            - powershell.exe
            - -NoProfile
            - -ExecutionPolicy
            - Bypass
            - -File
            - $env:CONTAINER_SANDBOX_MOUNT_POINT/hybrid-e2e/start.ps1
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: NODE_ADDRESS
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
            # No Service works on the node until these pods do.
            - name: API_SERVER
              value: "https://{{.APIServer}}"
            - name: HEALTH_PORT
              value: "{{.HealthPort}}"
            {{- range $name, $value := .Env}}
            - name: {{$name}}
              value: {{printf "%q" $value}}
            {{- end}}
          # The script waits and downloads first, so Running alone says nothing.
          readinessProbe:
            httpGet:
              path: {{.ReadyPath}}
              port: {{.HealthPort}}
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - name: script
              mountPath: /hybrid-e2e
      volumes:
        - name: script
          configMap:
            name: {{.Name}}
