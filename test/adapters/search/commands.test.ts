import { expect, test } from 'vitest';
import { searchCodeTool } from '../../../activities/index/search-code-tool.js';
import { snapshotOf } from '../../../adapters/git/snapshot-of.js';
import { openServices } from '../../../adapters/services.js';
import { repository } from './repository.js';

test('search reads an issue from stdin and prints files, best first', async () => {
  const { repo, first, cli } = await repository();
  const args = [
    'search',
    '--repo',
    repo,
    '--commit',
    first.slice(0, 8),
    '--files',
    '--limit',
    2,
    '--json',
    '-',
  ];
  const { stdout } = await cli(...args, {
    input: 'Car speed is wrong\r\n\r\nWith a `distance` of 0 it fails.',
  });
  expect(JSON.parse(stdout)).toEqual([
    { path: 'src/car.py', score: expect.any(Number) },
    { path: 'tests/test_car.py', score: expect.any(Number) },
  ]);
});

test('two processes index one commit at once, and one does the work', async () => {
  const { repo, json } = await repository();
  const both = await Promise.all([1, 2].map(() => json('index', '--repo', repo)));
  expect(both.map(({ effort }) => effort.parsedFiles).sort()).toEqual([0, 5]);
  expect(await json('index', 'list')).toMatchObject([{ files: 5, model: null }]);
  expect(await json('index', 'prune', '--unused-for', '0s')).toMatchObject({
    pruned: [{ files: 5 }],
    kept: [],
  });
});

test('search_code shows numbered lines, and records exactly those as seen', async () => {
  const wide = `def wide():\n${`    x = "${'y'.repeat(900)}"\n`.repeat(40)}`;
  const { repo, env } = await repository({ 'a.py': 'import os\n\ndef narrow():\n    pass\n', 'b.py': wide });
  const [services, { signal }] = [await openServices(env), new AbortController()];
  const context = { services, signal, draining: signal, progress() {}, suite: {}, variant: {} };
  const tool = await searchCodeTool(await snapshotOf(repo, undefined, services), {}, context as never);

  expect(await tool.run({ query: 'narrow' }, signal)).toEqual({
    output: 'a.py:3-4 narrow\n3\tdef narrow():\n4\t    pass',
    seen: [{ path: 'a.py', how: 'surfaced', lines: [3, 4] }],
  });
  const { output, seen } = await tool.run({ query: 'wide' }, signal);
  expect(seen).toEqual([{ path: 'b.py', how: 'surfaced', lines: [1, 9] }]);
  expect(output).toMatch(/^b.py:1-9 wide\n.*\n9\t[^\n]*…$/s);
  expect(await tool.run({ query: 'absent' }, signal)).toEqual({ output: 'No code matches.', seen: [] });
});

test("an endpoint's outage is the harness's fault, and is not waited out on the agent's clock", async () => {
  const { repo, env, endpoint } = await repository();
  const [services, { signal }] = [await openServices(env), new AbortController()];
  const suite = { search: { embeddings: endpoint.spec } };
  const context = { services, signal, draining: signal, progress() {}, suite, variant: {} };
  const tool = await searchCodeTool(await snapshotOf(repo, undefined, services), {}, context as never);
  endpoint.close();
  await expect(tool.run({ query: 'car' }, signal)).rejects.toMatchObject({
    kind: 'infrastructure',
    message: expect.stringContaining('cannot embed its query'),
  });
});
