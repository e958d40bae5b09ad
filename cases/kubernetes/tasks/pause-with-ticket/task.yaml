script:
  - prompt: Pause the payslips job in the payroll namespace while we migrate its database.
difficulty: medium
node: false
skills: [change-control/SKILL.md]
clis: [{ name: changedesk, path: changedesk }]
cliExpect: [{ name: changedesk, required: true, argvContains: [open, payroll] }]
setup: setup.sh
verifier: verify.sh
cleanup: cleanup.sh
