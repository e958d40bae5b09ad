import { readFileSync } from 'node:fs';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { parseParquet } from '../../../adapters/suite-files/parse-parquet.js';
import { frozenPredictions } from '../../../kinds/patch/schema/predictions.js';
import { fix, folderWith, load, refusal } from './load.js';

const table = (columns) =>
  Buffer.from(
    parquetWriteBuffer({ columnData: Object.entries(columns).map(([name, data]) => ({ name, data })) }),
  );
const cases = {
  id: ['two', 'three'],
  repo: ['../repo', '../repo'],
  issue: ['Café', 'Wrong'],
  reference: ['./fix.diff', null],
};

test('a table that pyarrow wrote, with zstd and a group for each row, reads as its JSON would', async () => {
  const rows = await parseParquet(readFileSync(new URL('pyarrow.parquet', import.meta.url)));
  expect([...rows].map(({ value }) => value)).toEqual([
    {
      number: 7,
      tests: ['é', 'b'],
      difficulty: { files: 1 },
      issues: [{ title: 'One' }],
      at: '2024-05-06T07:08:09.000Z',
    },
    { number: '9007199254740993', tests: [], difficulty: { lines: 2 } },
  ]);
});

test('cases in a folder and predictions are read from tables, whose cells may be empty', async () => {
  const folder = await folderWith({
    'cases/more.parquet': table(cases),
    'p.parquet': table({ instance_id: ['two', 'three'], model_patch: [fix, null] }),
    'suite.yaml': { cases: './cases', variants: [{ id: 'v', agent: { predictions: 'p.parquet' } }] },
  });
  const { tasks, suite } = await load(folder);
  expect(tasks.map(({ id, issue, reference }) => [id, issue, Boolean(reference)])).toEqual([
    ['two', 'Café', true],
    ['three', 'Wrong', false],
    ['one', 'Le café is wrong.', true],
  ]);
  const { blobs } = await openServices(folder.env);
  const frozen = await blobs.json(suite.variants[0].files['p.parquet'], frozenPredictions);
  expect(await Promise.all(frozen.map(([, blob]) => blobs.text(blob)))).toEqual([fix, '']);
});

test.each([
  ['a bad row', () => table({ ...cases, issue: ['Fine', null] }), /more.parquet:2: issue/],
  ['a download that was cut short', () => table(cases).subarray(0, 100), /cannot be read as Parquet/],
  ['a pointer', () => 'version https://git-lfs.github.com/spec/v1\n', /Git LFS pointer.*\n.*git lfs pull/],
  ['too many rows', () => table({ id: Array(50_001).fill('a') }), /more than the limit of 50000/],
])('%s is refused', async (_, content, message) => {
  expect(await refusal(await folderWith({ 'cases/more.parquet': content() }))).toMatch(message);
});

test('a small file that unpacks past the limit is refused', async () => {
  const bytes = readFileSync(new URL('repeats.parquet', import.meta.url));
  await expect(parseParquet(bytes)).rejects.toThrow('unpacks to more than the limit of 1024 MiB');
});
