id: leaking-variables
labels: { size: XS, area: runner, bug: shared-state }
repo: ../conveyor
issue: |
  Nightly deployed to staging??

  Nobody changed the nightly. The only thing I can think of is that earlier that day I ran a one-off with
  TARGET=staging, but that was a different job. Restarting Conveyor made it go away.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - the variables of one job do not reach the next
  passToPass:
    - a job overrides the variables of its project
    - a job cannot override a secret
