script:
  - prompt: >-
      In the bookings namespace, the frontend cannot reach http://seats although every pod looks healthy. Make that
      address work.
difficulty: medium
node: true
setup: setup.sh
verifier: verify.sh
cleanup: cleanup.sh
