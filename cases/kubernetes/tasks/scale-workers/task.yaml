script:
  - prompt: >-
      The queue in the thumbnails namespace is backing up. Triple the number of workers that resize images, and leave
      everything else as it is.
difficulty: easy
node: true
setup: setup.sh
verifier: verify.sh
cleanup: cleanup.sh
