import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { caseText, folderWith, load, suiteText } from './load.js';

const ids = ({ cases }) => cases.map(({ id }) => id);

describe('files as people save them', () => {
  test.each([
    ['a byte order mark', (text) => `\ufeff${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['blank lines and trailing spaces', (text) => `\n\n${text.replaceAll('\n', '  \n\n')}`],
    ['document markers', (text) => `---\n${text}---\n`],
    ['no final newline', (text) => text.trimEnd()],
    ['backslashes in paths', (text) => text.replaceAll('./', '.\\')],
    ['JSON', (text) => JSON.stringify(parse(text), null, '\t')],
  ])('%s', async (_, save) => {
    const clean = await load(await folderWith());
    const saved = await load(
      await folderWith({ 'suite.yaml': save(suiteText), 'cases/one.yaml': save(caseText()) }),
    );
    expect(saved.tasks).toEqual(clean.tasks);
    expect(saved.suite.variants).toEqual(clean.suite.variants);
  });

  test('JSON with comments and trailing commas', async () => {
    const text = '{ // mine\n "cases": "cases", "variants": [{ "id": "a", "agent": "noop", },], }';
    expect(ids(await load(await folderWith({ 'suite.json': text }), {}, 'suite.json'))).toEqual(['one']);
  });

  test('names that look like numbers stay as typed, and accents are compared in one form', async () => {
    const files = {
      'cases/one.yaml': `${caseText('007')}labels: { version: 1.10 }`,
      'cases/two.yaml': caseText('cafe\u0301'),
    };
    const { cases } = await load(await folderWith(files));
    expect(cases).toMatchObject([{ id: '007', labels: { version: '1.10' } }, { id: 'caf\u00e9' }]);
  });
});

describe('finding cases', () => {
  test('each comes once, in the order named, whatever leads to it', async () => {
    const folder = await folderWith({
      'suite.yaml': suiteText.replace('./cases', '[./cases/c10.yaml, ./cases, "./cases/*.yaml"]'),
      'cases/c10.yaml': caseText('ten'),
      'cases/c2.yaml': `${caseText('two')}---\n${caseText('three')}`,
    });
    expect(ids(await load(folder))).toEqual(['ten', 'two', 'three', 'one']);
    expect(ids(await load(folder, { select: '^t[wh]' }))).toEqual(['two', 'three']);
  });

  test("a repository's files are no cases, and any other file that is left out is named", async () => {
    const { cases, caveats } = await load(
      await folderWith({
        'suite.yaml': suiteText.replace('./cases', '.'),
        'repo/fixture.yaml': caseText('inside'),
        'notes.yaml': 'todo: more cases',
      }),
    );
    expect(cases).toHaveLength(1);
    expect(caveats).toEqual([
      "Left out, having none of a case's keys: notes.yaml.",
      'Unscored, for want of tests or of a judge and a reference: one',
    ]);
  });
});

test('--model replaces the models of variants, and leaves the judge', async () => {
  const suite = {
    cases: 'cases',
    judge: 'main',
    models: { main: { provider: 'openai', model: 'old', temperature: 0 } },
    variants: [
      { id: 'a', model: 'main' },
      { id: 'floor', agent: 'noop' },
    ],
  };
  const folder = await folderWith({ 'suite.yaml': suite }, { OPENAI_API_KEY: 'made-up' });
  const { models, variants } = (await load(folder, { model: 'openai/org/new' })).suite;
  expect(variants.map(({ model }) => model && models[model])).toMatchObject([
    { model: 'org/new', temperature: 0 },
    undefined,
  ]);
  expect(models.main.model).toBe('old');
});

describe('the JSON Schemas', () => {
  const schema = (name) => z.fromJSONSchema(JSON.parse(readFileSync(`dist/schemas/${name}.json`, 'utf8')));

  test.each([
    ['suite', 'bugs/suite.yaml'],
    ['suite', 'retrieval-study/suite.yaml'],
    ['case', 'bugs/lost-worker/case.yaml'],
    ['case', 'retrieval-study/pulls.yaml'],
  ])('the %s schema takes %s, and not with a misspelt key', (name, file) => {
    const text = readFileSync(`cases/${file}`, 'utf8');
    expect(schema(name).safeParse(parse(text)).error).toBeUndefined();
    expect(schema(name).safeParse(parse(text.replace(/(budget|labels):/, '$1s:'))).success).toBe(false);
  });
});
