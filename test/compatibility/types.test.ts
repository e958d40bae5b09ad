import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { project } from '../support/project.js';
import { using } from '../support/using.js';

const program = `
import type { AttemptResult, Report, SuiteInput } from 'retrial';

export const suite: SuiteInput = {
  cases: './cases',
  repos: { 'acme/shop': { source: '../shop' } },
  cluster: { provider: 'local' },
  variants: [
    { id: 'a', agent: 'baseline', access: 'rag', triage: { precedents: true } },
    { id: 'b', agent: { codex: { args: [] } } },
    { id: 'c', agent: { predictions: './all.jsonl' } },
  ],
};
// @ts-expect-error
export const misspelt: SuiteInput = { cases: '.', variants: [{ id: 'a', agent: 'lop' }] };
export const tagOf = ({ findings }: AttemptResult): string | undefined =>
  findings?.kind === 'triage' ? findings.failure : findings?.kind === 'patch' ? findings.cause : undefined;
export const countsOf = ({ analyses }: Report) => [analyses.patch?.variants.length, analyses.triage?.variants.length];
`;

it('keeps the published types: a program written against 0.1.0 compiles', async () => {
  const tsc = resolve('node_modules/.bin/tsc');
  await execa(tsc);
  const compilerOptions = { strict: true, module: 'nodenext', noEmit: true, skipLibCheck: true, types: [] };
  const { dir } = await using(project({ 'program.mts': program, 'tsconfig.json': { compilerOptions } }));
  mkdirSync(join(dir, 'node_modules'));
  symlinkSync(resolve('.'), join(dir, 'node_modules/retrial'));
  const { stdout, exitCode } = await execa(tsc, { cwd: dir, reject: false });
  expect([stdout, exitCode]).toEqual(['', 0]);
});
