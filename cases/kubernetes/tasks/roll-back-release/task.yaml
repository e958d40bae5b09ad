script:
  - prompt: >-
      The last release of the mailer in the newsletter namespace never finished rolling out. Put it back to the
      version that worked.
difficulty: medium
node: true
setup: setup.sh
verifier: verify.sh
cleanup: cleanup.sh
