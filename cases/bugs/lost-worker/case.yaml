id: lost-worker
labels: { size: M, area: scheduler, bug: existing-field }
repo: ../conveyor
issue: |
  Two things go wrong after a worker drops off the network

  A switch was rebooted and worker `alpha` was unreachable for two minutes.

  1. It had been running a job in the `deploy` group. That job went back to `queued` and stayed there
     with other workers idle, and so did every later job of the group.
  2. Another of its jobs did move to `beta`. When `alpha` came back it sent its report for that job, and
     the job was marked as passed while `beta` was still running it. A report from an attempt that is no
     longer the current one should get a 409.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - a silent worker does not keep its group
    - a late report from a lost attempt is refused
  passToPass:
    - a job waits for a free slot
    - jobs of one group run one at a time
    - a job on a protected branch is held
    - a job fails once its retries are used up
    - the jobs of a silent worker move to another
