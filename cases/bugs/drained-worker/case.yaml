id: drained-worker
labels: { size: XS, area: scheduler, bug: guard-clause }
repo: ../conveyor
issue: |
  utilisation() returns NaN for a worker with no slots

  We drain a worker by having it join again with `slots: 0`. From then on `GET /workers` shows
  `"utilisation": null` for it, and our autoscaler falls over.

  The cause is `utilisation` in packages/scheduler/src/capacity.js, which divides by the number of slots
  and so gives NaN (or Infinity while a job is still running) when that is zero. It should return 0 for a
  worker that has no slots.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - a drained worker is not busy
  passToPass:
    - utilisation is a whole percentage
    - the least busy worker is picked
    - a job waits for a worker with its tags
