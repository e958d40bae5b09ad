import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { project } from '../support/project.js';
import { using } from '../support/using.js';

/** A file, what it imports, and whether the linter allows that. */
const imports = [
  ['domain/a.ts', '../kinds/patch/schema/case.js', false],
  ['adapters/a.ts', '../kinds/index.js', false],
  ['activities/a.ts', '../kinds/ops/run/index.js', false],
  ['workflows/a.ts', '../kinds/triage/run/workflows.js', false],
  ['workers/a.ts', '../kinds/patch/index.js', false],
  ['clients/sdk/a.ts', '../../kinds/triage/schema/findings.js', false],
  ['clients/web/a.ts', '../../kinds/patch/view/index.js', false],
  ['kinds/ops/run/a.ts', '../../patch/run/index.js', false],
  ['kinds/patch/view/a.ts', '../../triage/view/index.js', false],
  ['kinds/patch/schema/a.ts', '../../../adapters/services.js', false],
  ['kinds/patch/run/a.ts', '../../../clients/sdk/run.js', false],
  ['workers/b.ts', '../kinds/index.js', true],
  ['clients/web/b.ts', '../../kinds/views.js', true],
  ['kinds/ops/run/b.ts', '../schema/case.js', true],
  ['kinds/ops/run/c.ts', '../../../activities/kind.js', true],
];

it('the linter refuses an import of a kind from shared code, or from another kind', async () => {
  const { $schema: _, vcs: __, ...settings } = JSON.parse(readFileSync('biome.json', 'utf8'));
  const files = imports.map(([file, from]) => [file, `export { x } from '${from}';\n`]);
  const { dir } = await using(project({ 'biome.json': settings, ...Object.fromEntries(files) }));
  const args = ['lint', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = await execa(resolve('node_modules/.bin/biome'), args, { cwd: dir, reject: false });
  const refusals = stdout.split('\n').filter((line) => line.includes('noRestrictedImports'));
  const isAllowed = (file) => !refusals.some((line) => line.includes(`${file},`));
  expect(imports.map(([file, from]) => [file, from, isAllowed(file)])).toEqual(imports);
});
