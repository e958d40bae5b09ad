apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: "unix://{{socket}}"
address: "{{node}}"
clusterDNS: ["{{node}}"]
clusterDomain: cluster.local
volumePluginDir: /var/lib/volume-plugins
# Only the cluster's own network reaches this port.
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
# A user namespace has no cgroups to manage, and the machine's memory and disks are not the node's concern.
featureGates: { KubeletInUserNamespace: true }
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
evictionHard: { memory.available: "0%" }
imageGCHighThresholdPercent: 100
registryPullQPS: 0
