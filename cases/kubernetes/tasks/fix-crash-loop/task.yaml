script:
  - prompt: >-
      The exporter in the ledger namespace has been crashing since this morning's deploy. Find out why and get it
      running, without changing its command or its image.
difficulty: medium
node: true
setup: setup.sh
verifier: verify.sh
cleanup: cleanup.sh
