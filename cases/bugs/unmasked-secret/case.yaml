id: unmasked-secret
labels: { size: S, area: runner, bug: second-call-site }
repo: ../conveyor
issue: |
  Secrets with punctuation are not masked

  We rotated our registry token, and the new one has a `+` in it. It now shows in build logs in full,
  where the old one was `***`. I think `maskSecrets` is at fault. A secret should never leave Conveyor,
  whatever characters it has.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - a secret with punctuation is masked in the log
    - a secret with punctuation is masked in the webhook
  passToPass:
    - a secret is masked in the log and the webhook
    - a later job gets the cached files
    - a purge removes the keys with its prefix
    - the last two workspaces are kept
