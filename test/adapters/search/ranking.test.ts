import { expect, test } from 'vitest';
import { index } from '../../../clients/sdk/search.js';
import { Mentions } from '../../../domain/search/mentions.js';
import { roleOf } from '../../../domain/search/roles.js';
import { garage, pathsOf, repository } from './repository.js';

test.each([
  ['a definition before its uses', 'parseHTTPHeader', { symbol: 'parseHTTPHeader' }],
  ['a method by its class', 'Cache.evictOldest', { symbol: 'Cache.evictOldest' }],
  ['source before its test', 'car_speed distance', { path: 'src/car.py' }],
  ['a test when asked for one', 'tests of car speed', { path: 'tests/test_car.py' }],
  [
    'the top of a file that matches only by path',
    'deploy/values.yaml',
    { path: 'deploy/values.yaml', startLine: 1, endLine: 1 },
  ],
  ['a name that is a common word', 'get', { symbol: 'get' }],
])('puts first %s', async (_, query, expected) => {
  const { repo, env } = await repository({
    ...garage,
    'deploy/values.yaml': 'replicas: 2\n',
    'src/a.rs': 'fn get() {}\n',
  });
  expect((await (await index(repo, { env })).search(query))[0]).toMatchObject(expected);
});

test("a word of the title outweighs one of the issue's body", async () => {
  const { repo, env } = await repository({ 'a.py': 'x = apple\n', 'b.py': 'x = banana\n' });
  const { searchFiles } = await index(repo, { env });
  expect(pathsOf(await searchFiles('banana\napple'))).toEqual(['b.py', 'a.py']);
});

const mentions = new Mentions([
  'lib/db/models.py',
  'lib/web/models.py',
  'lib/db/query.py',
  'pkg/a.go',
  'pkg/b.go',
]);

test.each([
  ['See db/query.py.', { 'lib/db/query.py': 1 }],
  ['C:\\env\\lib\\db\\query.py', { 'lib/db/query.py': 1 }],
  ['https://example.com/o/r/blob/main/pkg/a.go#L3', { 'pkg/a.go': 1 }],
  ['models.py', { 'lib/db/models.py': 0.5, 'lib/web/models.py': 0.5 }],
  ['myapp/models.py', {}],
  ['lib.db.query.Query.run()', { 'lib/db/query.py': 0.35 }],
  [
    'File "/x/lib/db/models.py", line 1\nFile "/x/lib/db/query.py", line 2',
    { 'lib/db/query.py': 0.5, 'lib/db/models.py': 0.25 },
  ],
  ['/src/pkg/a.go:12 +0x1\n/src/pkg/b.go:7', { 'pkg/a.go': 0.5, 'pkg/b.go': 0.25 }],
])('%j mentions %j', (text, expected) => {
  expect(Object.fromEntries(mentions.in(text))).toEqual(expected);
});

test.each(
  Object.entries({
    source: [
      'pkg/a.go',
      'src/Contest.java',
      'app/src/main/java/com/example/spec/A.java',
      'lib/test/client.py',
    ],
    test: [
      'pkg/a_test.go',
      'test/e2e/run.go',
      'src/test/java/Helper.java',
      'web/a.spec.ts',
      'lib/tests/util.py',
    ],
    docs: ['README.md', 'examples/a.py'],
    vendored: ['vendor/x/a.go', 'api/types.pb.go', 'api/zz_generated.deepcopy.go'],
    other: ['Makefile', 'config.yaml'],
  }),
)('tells %s from its path', (role, paths) => {
  expect(paths.map(roleOf)).toEqual(paths.map(() => role));
});
