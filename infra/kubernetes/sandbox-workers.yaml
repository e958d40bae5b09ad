# Steps that need git or a sandbox. bubblewrap makes namespaces and mounts /proc, so these pods get a user
# namespace of their own (Kubernetes 1.33 or later) in place of the default profiles.
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata:
  name: retrial-sandbox
spec:
  pollingInterval: 10
  maxReplicaCount: 20
  # Temporal's backlog leaves out what workers have already taken.
  scalingStrategy: { strategy: accurate }
  rollout: { strategy: gradual }
  triggers:
    - type: temporal
      metadata:
        endpointFromEnv: TEMPORAL_ADDRESS
        namespaceFromEnv: TEMPORAL_NAMESPACE
        taskQueue: retrial-sandbox
        queueTypes: activity
        targetQueueSize: "4"
  jobTargetRef:
    backoffLimit: 0
    template:
      spec:
        restartPolicy: Never
        serviceAccountName: retrial
        enableServiceLinks: false
        terminationGracePeriodSeconds: 150
        hostUsers: false
        securityContext:
          runAsNonRoot: true
          fsGroup: 1000
          seccompProfile: { type: Unconfined }
          appArmorProfile: { type: Unconfined }
        containers:
          - name: worker
            image: retrial
            args: [worker, --only, sandbox, --slots, "4", --until-idle, 1m]
            envFrom: [{ configMapRef: { name: retrial } }, { secretRef: { name: retrial } }]
            resources:
              { requests: { cpu: "2", memory: 4Gi, ephemeral-storage: 10Gi }, limits: { memory: 8Gi } }
            securityContext:
              { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] }, procMount: Unmasked }
            volumeMounts: [{ name: cache, mountPath: /var/lib/retrial }]
        volumes: [{ name: cache, emptyDir: {} }]
