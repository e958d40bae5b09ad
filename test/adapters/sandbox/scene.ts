import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import type { Command, Exit, Sandbox } from '../../../adapters/sandbox/sandbox.js';
import { removeScratch } from '../../../adapters/sandbox/scratch.js';

/** Makes folders of files that are removed after the test file. */
export function folders(): (files?: Record<string, string | Uint8Array>) => string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'retrial-test-')));
  afterAll(() => removeScratch(root));
  return (files = {}) => {
    const dir = mkdtempSync(join(root, 'folder-'));
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content);
    }
    return dir;
  };
}

export function sh(sandbox: Sandbox, script: string, rest: Partial<Command> = {}): Promise<Exit> {
  return sandbox.exec({ argv: ['sh', '-c', script], ...rest });
}

let naps = 0;

/** A long sleep that no other process on the machine runs, and a count of those that do. */
export function nap(): { command: string; running(): number } {
  const seconds = `600.${process.pid}${++naps}`;
  const commandLine = (pid: string): string => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  return {
    command: `sleep ${seconds}`,
    running: () => readdirSync('/proc').filter((pid) => commandLine(pid) === `sleep\0${seconds}\0`).length,
  };
}
