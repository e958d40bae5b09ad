import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { openHost } from '../../../adapters/cluster/host.js';
import { breakageIn } from '../../../kinds/ops/run/broken-script.js';
import { project } from '../../support/project.js';
import { using } from '../../support/using.js';

it.each([
  ['bash', '. ../lib.sh; check', true],
  ['sh', '. ../lib.sh; check', true],
  ['bash', 'source "$PWD/../gone.sh"', true],
  ['sh', '. ../gone.sh', true],
  ['bash', 'wc < answer.txt', false],
  ['bash', './made-by-the-agent.sh', false],
  ['bash', 'echo "/app/run.sh: line 1: pyton: command not found" >&2; false', false],
])('under %s, %j is a broken verifier: %s', async (shell, code, isBroken) => {
  const p = await using(project({ 'a/verify.sh': code, 'lib.sh': 'check() { no-such-program; }' }));
  const host = await using(openHost(p.env));
  const exit = await host.exec({ argv: [shell, 'verify.sh'], cwd: join(p.dir, 'a') });
  expect(exit.code).not.toBe(0);
  expect((await breakageIn(exit, p.dir)) !== undefined).toBe(isBroken);
});

it('what setup leaves in the background lasts until its host closes', async () => {
  const host = await openHost(process.env);
  const exit = await host.launch({ argv: ['sh', '-c', 'sleep 600 & echo $!; echo said >&2; exit 3'] });
  const isAlive = () => process.kill(Number(exit.stdout), 0);
  expect([exit.code, exit.stderr, isAlive()]).toEqual([3, 'said\n', true]);
  await host.close();
  await vi.waitFor(() => expect(isAlive).toThrow('ESRCH'), { timeout: 60_000 });
});

it('a setup that hangs is stopped', async () => {
  const host = await using(openHost(process.env));
  const exit = await host.launch({ argv: ['sleep', '600'], signal: AbortSignal.timeout(200) });
  expect(exit).toMatchObject({ code: null, killed: true });
});
