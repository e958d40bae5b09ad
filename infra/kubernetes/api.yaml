apiVersion: apps/v1
kind: Deployment
metadata:
  name: retrial-api
spec:
  selector:
    matchLabels: { app: retrial-api }
  template:
    metadata:
      labels: { app: retrial-api }
    spec:
      serviceAccountName: retrial
      # Links would set RETRIAL_* variables of their own.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: api
          image: retrial
          args: [serve, --host, 0.0.0.0]
          envFrom: [{ configMapRef: { name: retrial } }, { secretRef: { name: retrial } }]
          ports: [{ name: http, containerPort: 7700 }]
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 10 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 10 }
          resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: cache, mountPath: /var/lib/retrial }]
      volumes: [{ name: cache, emptyDir: {} }]
---
apiVersion: v1
kind: Service
metadata:
  name: retrial
spec:
  selector: { app: retrial-api }
  ports: [{ name: http, port: 80, targetPort: http }]
