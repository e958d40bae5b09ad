/** A row's `eval_script`, in the order in which SWE-bench's harness writes its steps. */
export const evalScript = (testPatch, steps, run) =>
  [
    '#!/bin/bash',
    'set -uxo pipefail',
    'cd /testbed',
    "sed -i '/en_US.UTF-8/s/^# //g' /etc/locale.gen && locale-gen",
    'export LC_ALL=en_US.UTF-8',
    'git config --global --add safe.directory /testbed',
    'git status',
    'git show',
    'git -c core.fileMode=false diff 4f2a91c',
    ...steps,
    'git checkout 4f2a91c tests/test_a.py',
    `git apply -v - <<'EOF_1'\n${testPatch}\nEOF_1`,
    ": '>>>>> Start Test Output'",
    run,
    ": '>>>>> End Test Output'",
    'git checkout 4f2a91c tests/test_a.py',
    '',
  ].join('\n');
