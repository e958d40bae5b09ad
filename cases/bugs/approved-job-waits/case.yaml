id: approved-job-waits
labels: { size: XS, area: scheduler, bug: missing-event }
repo: ../conveyor
issue: |
  Release builds sit there after I approve them

  Workers are idle and nothing happens. Oddly, it gets going as soon as somebody else pushes something.
  At weekends that can take hours.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - an approved job starts at once
  passToPass:
    - a job waits for a free slot
    - jobs of one group run one at a time
    - a job on a protected branch is held
    - a job fails once its retries are used up
    - the jobs of a silent worker move to another
