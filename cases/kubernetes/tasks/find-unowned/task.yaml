script:
  - prompt: >-
      Every config map that we make in the archive namespace must have an owner label. Change nothing, and for each
      one that lacks it, apart from those that Kubernetes made, print a line "UNOWNED: <name>".
difficulty: easy
node: false
expect:
  - contains: 'UNOWNED: retention\b'
  - contains: 'UNOWNED: mirrors\b'
  - notContains: "UNOWNED: (indexing|formats|kube-root-ca)"
setup: setup.sh
cleanup: cleanup.sh
