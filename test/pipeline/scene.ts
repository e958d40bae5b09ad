import { readdirSync, readFileSync } from 'node:fs';
import { waitUntil } from '../../adapters/programs/servers.js';
import { lacksPrograms } from '../support/programs.js';

export const cannotRun = lacksPrograms('temporal', 'bwrap');

/** Patch cases that pass once `answer.txt` says "right". Each one's issue is "Fix <id>". */
export function tinyCases(...ids) {
  const one = (id) => ({
    id,
    repo: '../repo',
    issue: `Fix <${id}>`,
    reference: '../fix.diff',
    test: { command: 'grep -qx right answer.txt' },
  });
  return {
    'repo/answer.txt': 'wrong\n',
    'fix.diff': '--- a/answer.txt\n+++ b/answer.txt\n@@ -1 +1 @@\n-wrong\n+right\n',
    ...Object.fromEntries(ids.map((id) => [`cases/${id}.yaml`, one(id)])),
  };
}

export const numbered = (count) => Array.from({ length: count }, (_, index) => `c${index + 1}`);
export const caseOf = (request) => /Fix <(.*?)>/.exec(request.messages[0].text)[1];
export const shell = (command) => ({ toolCalls: [{ name: 'shell', input: { command } }] });
export const fixes = ({ turn }) => (turn === 0 ? shell('echo right > answer.txt') : { text: 'Fixed.' });
export const never = new Promise(() => undefined);
export const until = (what, probe) => waitUntil(what, probe, { everyMs: 100 });

/** The ids of the processes whose command line holds this text. */
export function processesWith(text) {
  const holds = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').includes(text);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').filter((name) => /^\d+$/.test(name) && holds(name));
}
