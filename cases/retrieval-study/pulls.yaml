# The nine pull requests of the study, with the SIG and size that it gives each.
- { id: subpath-race, github: kubernetes/kubernetes#134540, labels: { sig: storage, size: XS } }
- { id: image-pull-record, github: kubernetes/kubernetes#138211, labels: { sig: node, size: M } }
- { id: numa-stall, github: kubernetes/kubernetes#138244, labels: { sig: node, size: L } }
- { id: oom-score-panic, github: kubernetes/kubernetes#136013, labels: { sig: node, size: S } }
- { id: scheduling-gates, github: kubernetes/kubernetes#138269, labels: { sig: scheduling, size: S } }
- { id: service-cidr-race, github: kubernetes/kubernetes#138158, labels: { sig: network, size: M } }
- { id: statefulset-slice, github: kubernetes/kubernetes#135970, labels: { sig: apps, size: M } }
- { id: stale-endpoints, github: kubernetes/kubernetes#138000, labels: { sig: network, size: XL } }
- { id: container-status-sort, github: kubernetes/kubernetes#138191, labels: { sig: node, size: M } }
