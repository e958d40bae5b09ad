id: free-shipping
labels: { size: XS }
repo: ../../shop # a plain folder. For a git path or URL, add base: COMMIT
issue: | # all that the agent is told
  Shipping should be free from 50, but an order with a total of exactly 50 is charged for it.
reference: ./fix.diff # the known fix
test:
  patch: ./tests.diff # hidden from the agent. {files} stands for the files that it touches
  command: node --test --test-reporter=junit --test-reporter-destination={report} {files}
  failToPass: [an order of 50 ships free]
  passToPass: [a smaller order pays the flat rate]
