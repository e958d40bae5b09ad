id: clock-rollback
labels: { size: S, area: api, bug: existing-field }
repo: ../conveyor
issue: |
  A job that passed shows its failed attempt as the latest

  Job 4417 failed twice and passed on the third go. Its state is `passed`, but `latest` in `GET /jobs/4417`
  is one of the failures, and the list of attempts is in the wrong order. NTP had stepped the worker's
  clock back by a few minutes in between.

  We also went to the worker to look at what the last attempt had built, and its directory was already gone.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - attempts are listed newest first when the clock goes back
    - the last two workspaces are kept when the clock goes back
  passToPass:
    - a secret is masked in the log and the webhook
    - a later job gets the cached files
    - a purge removes the keys with its prefix
    - the last two workspaces are kept
