id: zero-retries
labels: { size: XS, area: api, bug: wrong-default }
repo: ../conveyor
issue: |
  `retries: 0` is ignored

  Our database migration is not safe to run twice, so we submit it with `"retries": 0`. Last night it
  failed and Conveyor ran it two more times, as if we had asked for the default. `"retries": 1` does what
  it says.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - a job can ask for no retries
  passToPass:
    - a job is retried twice by default
    - too many retries are refused
    - an empty branch means main
