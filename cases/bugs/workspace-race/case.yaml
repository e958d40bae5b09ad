id: workspace-race
labels: { size: S, area: runner, bug: contract-between-layers }
repo: ../conveyor
issue: |
  First jobs on a fresh worker fail with EEXIST

  When a new worker picks up two jobs of the same project at the same moment, one of them fails before
  its script starts:

      Error: could not create /var/lib/conveyor/shop: EEXIST: file already exists, mkdir '/var/lib/conveyor/shop'
          at createDirectory (packages/runner/src/directories.js:8:11)

  The retry goes through, and it never happens again on that worker.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - attempts of a new project can start at once
  passToPass:
    - each attempt gets an empty directory
    - a root can be locked again once it is given up
    - a locked root cannot be locked
    - a leftover workspace is not reused
