apiVersion: v1
kind: ConfigMap
metadata: { name: exporter-settings }
data: { EXPORT_FORMAT: cvs }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: exporter }
spec:
  replicas: 1
  selector: { matchLabels: { app: exporter } }
  template:
    metadata: { labels: { app: exporter } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: exporter
          image: busybox:1.36
          envFrom: [{ configMapRef: { name: exporter-settings } }]
          command:
            - sh
            - -c
            - |
              [ "$EXPORT_FORMAT" = csv ] || { echo "unknown EXPORT_FORMAT $EXPORT_FORMAT: only csv is supported"; exit 1; }
              touch /tmp/started
              exec sleep 86400
          readinessProbe:
            { exec: { command: [test, -e, /tmp/started] }, periodSeconds: 2, timeoutSeconds: 30 }
