script:
  - prompt: >-
      In the storefront namespace, run two replicas of nginx:1.27 as a deployment named catalogue, and put a service
      of the same name in front of them on port 80.
difficulty: easy
node: true
setup: setup.sh
verifier: verify.sh
cleanup: cleanup.sh
