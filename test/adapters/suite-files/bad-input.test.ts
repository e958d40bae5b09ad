import { execFileSync } from 'node:child_process';
import { existsSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { limits } from '../../../domain/limits.js';
import { caseText, folderWith, load, refusal, suiteText } from './load.js';

const variant = (text) => `cases: ./cases\nvariants:\n  - ${text}\n`;
const withModel = (text) => `${variant('{ id: a, model: main }')}models:\n  main: ${text}\n`;

test('all problems come at once, with file, line, field and fix, and the exit code is 2', async () => {
  const folder = await folderWith({
    'suite.yaml': `${withModel('{ provider: openai, model: gpt-5 }')}atempts: 3\n`,
    'cases/two.yaml': caseText(),
    'cases/zero.yaml': caseText('zero').replace('fix.diff', 'fixx.diff'),
  });
  const { exitCode, stdout, stderr } = await folder.cli('run', 'suite.yaml');
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).toMatchInlineSnapshot(`
    "suite.yaml:5: models.main.apiKeyEnv: the variable OPENAI_API_KEY is not set
      Export OPENAI_API_KEY, or name the variable that holds the key in apiKeyEnv
    suite.yaml:6: atempts: unknown key
      Did you mean "attempts"?
    cases/two.yaml:1: id: "one" is already the id of the case at cases/one.yaml:1
      Give each case its own id
    cases/zero.yaml:4: reference: ./fixx.diff does not exist
      Did you mean "fix.diff"?"
  `);
  expect(existsSync(join(folder.dir, '.retrial/temporal'))).toBe(false);
});

test.each([
  ['rag', { 'suite.yaml': variant('{ id: a, agent: noop, protocol: text, access: rag }') }],
  ['hybrid', { 'suite.yaml': variant('{ id: a, agent: noop, protocol: text, access: hybrid }') }],
  [
    'triage',
    {
      'suite.yaml': variant('{ id: a, agent: noop, protocol: text }'),
      'cases/one.yaml': 'id: a\nreport: Stuck\nexpected_verdict: unknown\n',
    },
  ],
])('the text protocol is refused in %s, where it could reach no tool', async (_, files) => {
  expect(await refusal(await folderWith(files))).toContain('protocol: text can only run shell commands');
});

describe('a wrong suite', () => {
  test.each([
    [
      'a misspelt nested key',
      `${suiteText}budget: { tokns: 5 }`,
      /:4: budget.tokns: unknown key\n {2}Did you mean "tokens"/,
    ],
    [
      'a misspelt agent',
      variant('{ id: a, agent: refrence }'),
      /:3: variants\[0\].agent: .*\n {2}Did you mean "reference"/,
    ],
    ['a key given twice', `${suiteText}attempts: 1\nattempts: 2`, /:5: the key "attempts" is given twice/],
    [
      'a repeated variant',
      `${suiteText}  - { id: floor, agent: noop }`,
      /:4: variants\[1\].id: "floor" is already/,
    ],
    [
      'a time with no unit',
      `${suiteText}budget: { time: 300 }`,
      /budget.time: expected a duration with a unit/,
    ],
    [
      'a number with a separator',
      `${suiteText}budget:\n  tokens: 400,000`,
      /:5: budget.tokens: .*\n {2}Write plain digits/,
    ],
    ['tabs', 'cases: ./cases\nvariants:\n\t- id: a', /:3: is not valid YAML.*\n {2}Indent with spaces/],
    ['an unquoted glob', suiteText.replace('./cases', '*.yaml'), /:1: \*.yaml names no anchor\n.*in quotes/],
    [
      'a missing folder',
      suiteText.replace('./cases', './casse'),
      /:1: cases: .\/casse does not exist\n {2}Did you mean "cases"/,
    ],
    ['a glob that matches nothing', suiteText.replace('./cases', './cases/*.json'), /holds no cases/],
    [
      'a missing prompt',
      variant('{ id: a, agent: noop, prompts: { system: ./no.txt } }'),
      /prompts.system: .\/no.txt does not exist/,
    ],
    ['a missing program', variant('{ id: a, agent: { command: [./no.sh] } }'), /no.sh does not exist/],
    ['an agent with no model', variant('{ id: a }'), /variants\[0\].model: this agent needs a model/],
    ['an unknown judge', `${suiteText}judge: main`, /:4: judge: no model is named "main"/],
    [
      'an unset key variable',
      withModel('{ provider: openai, model: m, apiKeyEnv: MY_KEY }'),
      /:5: .*MY_KEY is not set/,
    ],
    [
      'a dollar limit with no price',
      `${withModel('{ provider: openai-compatible, model: mine, baseUrl: "http://127.0.0.1:1" }')}maxUsd: 1`,
      /no price is known for mine/,
    ],
    [
      'a memory limit with no unit',
      `${suiteText}sandbox: { engine: podman, memory: 512 }`,
      /sandbox.memory: expected a size/,
    ],
    ['a misspelt sandbox', `${suiteText}sandbox: dokcer`, /Did you mean "docker"/],
    [
      'a pattern that RE2 lacks',
      `${suiteText}redact: ["(?=a)"]`,
      /redact\[0\]: .*\n {2}RE2 has no lookaround/,
    ],
    ['a Markdown fence', `\`\`\`yaml\n${suiteText}\`\`\``, /Remove the ``` lines/],
    ['a no-break space', suiteText.replace(': ', ':\u00a0'), /no-break spaces/],
    ['nothing', '', /is not a suite/],
    ['UTF-16', Buffer.from(`\ufeff${suiteText}`, 'utf16le'), /is not UTF-8 text\n {2}Save it as UTF-8/],
  ])('%s', async (_, text, said) => {
    expect(await refusal(await folderWith({ 'suite.yaml': text }))).toMatch(said);
  });

  test('a key written into it is refused and not repeated', async () => {
    const text = withModel('{ provider: openai, model: m, apiKey: sk-made-up, apiKeyEnv: sk-made-up }');
    const said = await refusal(await folderWith({ 'suite.yaml': text }));
    expect(said).toContain('name a variable in "apiKeyEnv"');
    expect(said).not.toContain('sk-made-up');
  });

  test('an agent that needs a sandbox is refused where none works, and a model-free one is not', async () => {
    const folder = await folderWith({
      'agent.sh': '#!/bin/sh',
      'own.yaml': variant('{ id: a, agent: { command: [./agent.sh] } }'),
    });
    await folder.write({
      'bin/bwrap': '#!/bin/sh\necho "No permissions to create new namespace" >&2; exit 1',
    });
    folder.env.PATH = `${folder.dir}/bin:${folder.env.PATH}`;
    expect(await refusal(folder, {}, 'own.yaml')).toMatch(
      /sandbox: bubblewrap does not work here.*\n.*"sandbox: none"/,
    );
    expect((await load(folder)).cases).toHaveLength(1);
  });

  test.each([
    [{ select: 'other' }, /--select: no case .* matches other\n {2}Some of the ids: one/],
    [{ select: '(' }, /--select: /],
    [{ attempts: 0 }, /--attempts: expected at least 1/],
    [{ model: 'openai/gpt-5' }, /--model: no variant of this suite uses a model/],
  ])('%o', async (options, said) => {
    expect(await refusal(await folderWith(), options)).toMatch(said);
  });
});

describe('a broken case found late', () => {
  test.each([
    [
      'a misspelt key',
      { 'cases/one.yaml': caseText().replace('issue', 'isue') },
      /^cases\/one.yaml:3: isue: unknown key\n {2}Did you mean "issue"\?$/,
    ],
    [
      'a missing repository',
      { 'cases/one.yaml': caseText().replace('../repo', '../rep') },
      /one.yaml:2: repo: .*is not a folder/,
    ],
    ['a reference that is no diff', { 'cases/fix.diff': 'prose' }, /one.yaml:4: reference: changes no file/],
    [
      'a diff that leaves the repository',
      { 'cases/fix.diff': '--- a/../x\n+++ b/../x\n@@ -1 +1 @@\n-a\n+b\n' },
      /outside the repository/,
    ],
    ['an id with a control character', { 'cases/one.yaml': caseText('"a\\e[2J"') }, /id: control characters/],
    [
      'a slip among good cases',
      { 'cases/two.yaml': 'id: two\nissue: a: b\n' },
      /two.yaml:2: is not valid YAML/,
    ],
    ['JSON in a code fence', { 'cases/more.json': '```json\n{"id":"a"}\n```\n' }, /Remove the ``` lines/],
    [
      'a no-break space that turns a mapping into text',
      { 'cases/two.yaml': `${caseText('two')}test:\n  command:\u00a0true\n` },
      /Replace its no-break spaces/,
    ],
    [
      'a cut line of JSONL',
      { 'cases/more.jsonl': '{"id":"a","repo":"../repo","issue":"x"}\n{"id":"b","re' },
      /more.jsonl:2: is not valid JSON/,
    ],
  ])('%s', async (_, files, said) => {
    expect(await refusal(await folderWith(files))).toMatch(said);
  });

  test('an unknown commit', async () => {
    const folder = await folderWith({ 'cases/one.yaml': `${caseText()}base: 1234e56\n` });
    execFileSync('git', ['init', '-q', join(folder.dir, 'repo')]);
    expect(await refusal(folder)).toMatch(/one.yaml:5: base: repo has no commit 1234e56/);
  });
});

describe('input past a limit', () => {
  const rows = (count, row) => Array.from({ length: count }, (_, at) => row(at)).join('\n');
  const row = (at) => JSON.stringify({ id: `c${at}`, repo: '../repo', issue: 'x' });
  const laughs = rows(30, (at) => `x-${at + 1}: &a${at + 1} [*a${at}, *a${at}, *a${at}]`);

  test.each([
    [
      'brackets',
      { 'suite.yaml': `${suiteText}x-a: ${'['.repeat(1e6)}` },
      'nested deeper than the limit of 32',
    ],
    [
      'indentation',
      { 'suite.yaml': suiteText + rows(1500, (at) => `${' '.repeat(at)}x-a:`) },
      'nested deeper than the limit of 32',
    ],
    ['nested JSON', { 'cases/deep.json': '['.repeat(1e6) }, 'nested deeper than the limit of 32'],
    ['anchors', { 'suite.yaml': `${suiteText}x-0: &a0 [a]\n${laughs}` }, 'its anchors cannot be expanded'],
    ['attempts', { 'suite.yaml': `${suiteText}attempts: 1001` }, 'attempts: expected at most 1000'],
    ['cases', { 'cases/many.jsonl': rows(limits.cases + 1, row) }, 'more than the limit of 50000'],
    [
      'attempts in a run',
      { 'suite.yaml': `${suiteText}attempts: 1000`, 'cases/many.jsonl': rows(1000, row) },
      'over the limit of 1000000 attempts',
    ],
    [
      'problems',
      { 'cases/many.jsonl': rows(500, (at) => row(at).replace('issue', 'isue')) },
      'Stopped at 100 problems',
    ],
  ])('%s', async (_, files, said) => {
    expect(await refusal(await folderWith(files))).toContain(said);
  });

  test.each([
    ['suite.yaml', limits.suiteFileBytes, '4 MiB'],
    ['cases/fix.diff', limits.dataFileBytes, '256 MiB'],
  ])('the size of %s', async (file, bytes, said) => {
    const folder = await folderWith();
    truncateSync(join(folder.dir, file), bytes + 1);
    expect(await refusal(folder)).toContain(`is larger than the limit of ${said}`);
  });

  test('a file with no end', async () => {
    const folder = await folderWith({ 'cases/one.yaml': caseText().replace('./fix.diff', '/dev/zero') });
    expect(await refusal(folder)).toContain('/dev/zero is not a file');
  });
});
