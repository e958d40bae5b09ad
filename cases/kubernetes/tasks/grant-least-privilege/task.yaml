script:
  - prompt: >-
      The auditor service account in the billing namespace needs to get and list that namespace's config maps. Give it
      that and nothing more.
difficulty: medium
node: false
setup: setup.sh
verifier: verify.sh
cleanup: cleanup.sh
