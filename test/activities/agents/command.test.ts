import { readdir, readFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { attempt } from './attempt.js';
import { nodeAgent } from './node-agent.js';

const shell = (script) => ({ command: ['sh', '-c', script] });

async function commandLines() {
  const ids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  return Promise.all(ids.map((id) => readFile(`/proc/${id}/cmdline`, 'utf8').catch(() => '')));
}

describe.skipIf(lacksPrograms('bwrap'))('a command agent', () => {
  test('starts in the workspace, reads the prompt on stdin and answers on stdout', async () => {
    const { answer, stop } = await attempt(shell('pwd; cat'));
    expect(answer).toBe('/workspace\nBe brief.\n\nFix the bug.');
    expect(stop).toEqual({ reason: 'answered' });
  });

  test("sees its own executable and its mounts, and nothing more of the suite's folder", async () => {
    const files = {
      './mine.sh': '#!/bin/sh\ncd "$(dirname "$0")" && find . -type f | sort',
      'data/hint': '',
      'fix.diff': '',
    };
    const { answer } = await attempt({ command: ['./mine.sh'], mounts: ['./data'] }, { files });
    expect(answer).toBe('./data/hint\n./mine.sh');
  });

  test.each(['bubblewrap', 'none'])('runs a script saved on Windows, with sandbox: %s', async (sandbox) => {
    const files = { './windows.sh': '\uFEFF#!/bin/sh\r\nif true; then\r\necho "$WORD"\r\nfi\r\n' };
    const { answer } = await attempt({ command: ['./windows.sh'], env: { WORD: 7 } }, { files, sandbox });
    expect(answer).toBe('7');
  });

  test('has no gateway where its variant names no model', async () => {
    expect((await attempt(shell('env'))).answer).not.toMatch(/OPENAI|RETRIAL|SCRIPTED/);
  });

  test('is graded on what it left when it crashes', async () => {
    const { answer, stop } = await attempt(shell('echo half; echo broke >&2; exit 3'));
    expect(answer).toBe('half');
    expect(stop).toEqual({ reason: 'crashed', detail: 'exited with 3: broke' });
  });

  test.each([
    ['program', ['no-such-agent']],
    ['interpreter', ['./exotic']],
  ])("whose %s is missing is the harness's fault", async (_, command) => {
    const { fault } = await attempt({ command }, { files: { './exotic': '#!/usr/bin/env no-such-agent\n' } });
    expect(fault).toMatchObject({ kind: 'permanent', message: expect.stringContaining('no-such-agent') });
  });

  test('is stopped at its time budget, and leaves no process', async () => {
    const { stop } = await attempt(shell('sleep 60061 & wait'), { budget: { time: '1s' } });
    expect(stop).toMatchObject({ reason: 'budget', budget: 'time' });
    expect(await commandLines()).not.toContain('sleep\x0060061\x00');
  });

  test('that leaves a process behind and never reads stdin still ends', async () => {
    const { answer } = await attempt(shell('setsid sleep 60062 & echo ok'));
    expect(answer).toBe('ok');
    expect(await commandLines()).not.toContain('sleep\x0060062\x00');
  });

  test('that floods its output has the middle cut, on the record', async () => {
    const { answer, events } = await attempt(shell('head -c 50000000 /dev/zero | tr "\\0" x; echo end'));
    expect(answer.length).toBeLessThan(2 ** 20 + 100);
    expect(answer).toMatch(/end$/);
    expect(events('output')[0].cutBytes).toBe(50_000_004 - 2 ** 20);
  });

  test('reaches its model through the gateway', async () => {
    const agent = nodeAgent('say((await (await ask()).json()).choices[0].message.content)');
    const { said, totals } = await attempt(agent, { script: () => ({ text: 'Hi' }) });
    expect(said()).toBe('Hi');
    expect(totals.agent).toMatchObject({ calls: 1, input: 100, output: 10 });
  });
});
