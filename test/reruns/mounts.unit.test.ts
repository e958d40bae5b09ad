import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { openServices } from '../../adapters/services.js';
import { prepareRerun } from '../../clients/sdk/rerun.js';
import { prepareRun } from '../../clients/sdk/run.js';
import { project } from '../support/project.js';

const bug = (id, test) => ({ id, repo: './repo', issue: 'It is wrong', test: { command: 'true', ...test } });
let p: Awaited<ReturnType<typeof project>>;

beforeAll(async () => {
  p = await project({
    'repo/a.txt': '1\n',
    'agent/lib/think.sh': 'echo 1\n',
    'tools/check.sh': 'exit 0\n',
    'bugs.yaml': [bug('plain', {}), bug('tooled', { mounts: ['./tools'] })],
    'suite.yaml': {
      cases: 'bugs.yaml',
      attempts: 3,
      variants: [
        { id: 'mine', agent: { command: ['true'], mounts: ['./agent'] } },
        { id: 'floor', agent: 'noop' },
      ],
    },
  });
});
afterAll(() => p?.close());

it.each([
  ['nothing, though the parent chose fewer attempts than the file', {}, []],
  ['a cache in a mount', { 'agent/__pycache__/x.pyc': 'x' }, []],
  ["an agent's mount", { 'agent/lib/think.sh': 'echo 2\n' }, ['plain mine', 'tooled mine']],
  ['a package in it', { 'agent/node_modules/x/index.js': '' }, ['plain mine', 'tooled mine']],
  ["a case's mount", { 'tools/check.sh': 'exit 1\n' }, ['tooled mine', 'tooled floor']],
])('a rerun after changing %s', async (_, files, remade) => {
  const services = await openServices(p.env);
  const parent = await prepareRun(services, join(p.dir, 'suite.yaml'), { attempts: 1 }, false);
  await services.runs.create(parent);
  await services.runs.end(parent.id, { state: 'cancelled' });
  await p.write(files);
  const { todo } = await prepareRerun(services, parent.id, { changed: true });
  expect(todo.map((entry) => `${entry.case} ${entry.variant}`)).toEqual(remade);
});
