import { stringify } from 'smol-toml';

export const base = 'docker.io/library/debian:12-slim';
export const script = (text) => `#!/bin/sh\n${text}\n`;
/** A verifier that gives 1 if the condition holds, and 0 if not. */
export const rewards = (condition) =>
  script(
    `if { ${condition}; } >&2; then echo 1; else echo 0; fi >/tmp/reward; cat /tmp/reward >/logs/verifier/reward.txt`,
  );

/** The files of one task below cases/. A file that is given as undefined is left out. */
export function task(id, { environment = {}, ...toml } = {}, files = {}) {
  const all = {
    'task.toml': stringify({ ...toml, environment: { network_mode: 'no-network', ...environment } }),
    'instruction.md': `Task ${id}: make /app/done.\n`,
    'environment/Dockerfile': `FROM ${base}\nWORKDIR /app\n`,
    'tests/test.sh': rewards('[ -f /app/done ]'),
    'solution/solve.sh': script('touch done'),
    ...files,
  };
  const given = Object.entries(all).filter(([, content]) => content !== undefined);
  return Object.fromEntries(given.map(([path, content]) => [`cases/${id}/${path}`, content]));
}
