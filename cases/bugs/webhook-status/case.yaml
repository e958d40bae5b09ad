id: webhook-status
labels: { size: S, area: notify, bug: contract-between-layers }
repo: ../conveyor
issue: |
  Webhooks answered with 503 count as delivered

  Our chat bridge was being redeployed and answered 503 for about five seconds. The jobs that ended in
  that time show `"delivery": {"delivered": true, "tries": 1}`, and we never heard of them.

  Expected, from `deliver` in packages/notify/src/notifier.js:
  - only a 2xx answer is a delivery;
  - 5xx and 429 are retried, like a dropped connection;
  - any other answer is final: `delivered: false`, with no further tries.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - a busy receiver is tried again
    - a refusal is final
  passToPass:
    - a webhook that is accepted is sent once
    - a dropped connection is retried
    - delivery gives up after four tries
