id: shared-cache
labels: { size: L, area: cache, bug: second-call-site }
repo: ../conveyor
issue: |
  Our build got another team's node_modules

  The blog's build failed with packages that we have never depended on. They are the shop's. Both of us
  use `"cacheKey": "deps"`, which is what the example says. One project should not be able to read or
  disturb what another has cached.
reference: ./fix.diff
test:
  patch: ./tests.diff
  command: node --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass:
    - projects that use one key do not share files
    - a purge leaves other projects alone
  passToPass:
    - a secret is masked in the log and the webhook
    - a later job gets the cached files
    - a purge removes the keys with its prefix
    - the last two workspaces are kept
