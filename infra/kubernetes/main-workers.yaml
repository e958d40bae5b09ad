# Workflows, and steps that need only a network. These are jobs that end themselves: a Deployment would be
# scaled down in mid-attempt, since a busy worker has no backlog.
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata:
  name: retrial-main
spec:
  pollingInterval: 10
  maxReplicaCount: 4
  # Temporal's backlog leaves out what workers have already taken.
  scalingStrategy: { strategy: accurate }
  rollout: { strategy: gradual }
  triggers:
    - type: temporal
      metadata:
        endpointFromEnv: TEMPORAL_ADDRESS
        namespaceFromEnv: TEMPORAL_NAMESPACE
        taskQueue: retrial
        queueTypes: workflow,activity
        targetQueueSize: "32"
  jobTargetRef:
    backoffLimit: 0
    template:
      spec:
        restartPolicy: Never
        serviceAccountName: retrial
        enableServiceLinks: false
        terminationGracePeriodSeconds: 150
        securityContext: { runAsNonRoot: true, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
        containers:
          - name: worker
            image: retrial
            args: [worker, --only, main, --slots, "32", --until-idle, 1m]
            envFrom: [{ configMapRef: { name: retrial } }, { secretRef: { name: retrial } }]
            resources: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 4Gi } }
            securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
            volumeMounts: [{ name: cache, mountPath: /var/lib/retrial }]
        volumes: [{ name: cache, emptyDir: {} }]
