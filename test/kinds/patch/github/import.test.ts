import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { openServices } from '../../../../adapters/services.js';
import { loadSuite } from '../../../../adapters/suite-files/load-suite.js';
import { type ImportGitHubOptions, importGitHub } from '../../../../kinds/patch/commands/import-github.js';
import { patchCase } from '../../../../kinds/patch/schema/case.js';
import { type GitHubServer, gitHubServer } from './github-server.js';

const root = mkdtempSync(join(tmpdir(), 'retrial-github-'));
const repo = join(root, 'repo');
const git = (...args: string[]) =>
  execFileSync(
    'git',
    ['-c', 'user.name=t', '-c', 'user.email=t@example.com', '-c', 'commit.gpgSign=false', ...args],
    { cwd: repo, stdio: 'pipe' },
  )
    .toString()
    .trim();
const numbered = (count: number, word: string) =>
  Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join('');
const fixedLine = 'return items.reduce(addPrices, 0);';
const studied = [134540, 138211, 138244, 136013, 138269, 138158, 135970, 138000, 138191];
let github: GitHubServer;
let forkPoint: string;

function commit(files: Record<string, string | Buffer | null>): void {
  for (const [name, content] of Object.entries(files)) {
    if (content === null) rmSync(join(repo, name));
    else writeFileSync(join(repo, name), content);
  }
  git('add', '-A');
  git('commit', '-qm', 'change');
}

beforeAll(async () => {
  mkdirSync(repo);
  git('init', '-qb', 'main');
  commit({
    'cart.js': 'return items.reduce(addPrices);\n',
    'latin.txt': Buffer.from('caf\xe9\n', 'latin1'),
    'big.txt': numbered(4000, 'row'),
    'old name.txt': numbered(20, 'kept'),
    'gone.txt': 'gone\n',
  });
  forkPoint = git('rev-parse', 'HEAD');
  git('checkout', '-qb', 'small');
  commit({ 'cart.js': `${fixedLine}\n`, 'latin.txt': Buffer.from('th\xe9\n', 'latin1') });
  git('checkout', '-qb', 'picture');
  commit({ 'logo.png': Buffer.from([0, 1, 2]) });
  git('checkout', '-qb', 'huge', 'main');
  commit({
    ...Object.fromEntries(Array.from({ length: 310 }, (_, at) => [`new-${at}.txt`, `file ${at}\n`])),
    'big.txt': numbered(4000, 'line').trimEnd(),
    'old name.txt': null,
    'new name.txt': numbered(20, 'kept'),
    'gone.txt': null,
    'größe.txt': 'groß',
    'empty.txt': '',
  });
  git('checkout', '-q', 'main');
  commit({ 'later.txt': 'main has moved on\n' });
  github = await gitHubServer({
    folder: repo,
    issues: {
      1: {
        title: 'An empty cart crashes',
        body: '<!-- Please fill this in -->\r\nIt throws.\r\nEvery time.',
      },
      2: { title: 'Crash', body: `Just write\n\n    ${fixedLine}\n\nas in #12.` },
      3: { title: 'Only a title', body: null },
      4: {
        title: 'Markup',
        body: 'A name with `<!-- x -->` or <!-- in it crashes.\nEvery time.\n<!-- Thanks',
      },
    },
    pulls: {
      10: {
        head: 'small',
        body: '<!-- Example: Fixes #2 -->\nTHE FIX IS a zero. See #3.\nFixes #1',
        labels: ['size/M', 'sig/node', 'lgtm'],
      },
      11: { head: 'small', body: 'Fixes #10. THE FIX IS a zero.', linkedByHand: [3] },
      12: { head: 'small', body: 'Closes: https://github.com/acme/shop/issues/2' },
      13: { head: 'huge', body: 'resolves acme/shop#3' },
      14: { head: 'picture', body: 'Related to #1' },
      15: { head: 'small', body: null },
      16: { head: 'small', body: 'Fixes https://gitlab.example/acme/shop/issues/1' },
      ...Object.fromEntries(studied.map((number) => [number, { head: 'small', body: 'Fixes #1' }])),
    },
  });
});

afterAll(() => {
  github.close();
  rmSync(root, { recursive: true });
});

async function imported(number: number, options: ImportGitHubOptions = {}) {
  const out = mkdtempSync(join(root, 'out-'));
  const env = { GITHUB_API_URL: github.url, ...options.env };
  const { cases, problems } = await importGitHub([`acme/shop#${number}`], { out, ...options, env });
  const file = cases[0]?.file;
  const text = file ? readFileSync(file, 'utf8') : '';
  return {
    text,
    written: parse(text),
    diff: join(file ?? '', '../fix.diff'),
    warnings: cases[0]?.warnings,
    problems,
  };
}

function treeAfter(diff: string): string {
  git('read-tree', forkPoint);
  git('apply', '--cached', diff);
  return git('write-tree');
}

describe('import github', () => {
  test("takes the linked issue's text, the merge base and the labels", async () => {
    const { written, warnings } = await imported(10);
    expect(written).toEqual({
      id: 'acme__shop-10',
      labels: { size: 'M', sig: 'node' },
      repo: 'acme/shop',
      base: forkPoint,
      issue: 'An empty cart crashes\n\nIt throws.\nEvery time.\n',
      reference: './fix.diff',
    });
    expect(warnings).toEqual([]);
  });

  test("the diff gives the pull request's tree, byte for byte", async () => {
    expect(treeAfter((await imported(10)).diff)).toBe(git('rev-parse', 'small^{tree}'));
  });

  test('a diff too large for the API is rebuilt from all pages of its files', async () => {
    const { diff, written } = await imported(13);
    expect(treeAfter(diff)).toBe(git('rev-parse', 'huge^{tree}'));
    expect(written.labels).toEqual({ size: 'XXL' });
  });

  test('a mere mention and a binary file are warned of', async () => {
    const { warnings, diff } = await imported(14);
    expect(warnings).toEqual([
      expect.stringContaining('mentions is used: acme/shop#1'),
      expect.stringContaining('Binary files left out'),
    ]);
    expect(treeAfter(diff)).toBe(git('rev-parse', 'small^{tree}'));
  });

  test('warns when the issue gives the fix away', async () => {
    expect((await imported(12)).warnings).toEqual([
      expect.stringContaining(fixedLine),
      expect.stringContaining('links to the pull request'),
    ]);
  });

  test('the future leaks: another pull request is not taken for the issue', async () => {
    expect((await imported(11)).problems[0]?.message).toContain('links no issue');
    await expect(imported(15, { issue: 10 })).resolves.toMatchObject({
      problems: [{ message: expect.stringContaining('is not an issue') }],
    });
  });

  test('with a token, an issue linked by hand is found', async () => {
    expect((await imported(11, { env: { GITHUB_TOKEN: 'made-up' } })).written.issue).toBe('Only a title\n');
  });

  test("another site's issue is not taken for GitHub's of the same number", async () => {
    expect((await imported(16)).problems[0]?.message).toContain('links no issue');
  });

  test('what only looks like a comment stays in the issue', async () => {
    expect((await imported(15, { issue: 4 })).written.issue).toBe(
      'Markup\n\nA name with `<!-- x -->` or <!-- in it crashes.\nEvery time.\n',
    );
  });

  test('--issue supplies the issue', async () => {
    expect((await imported(15, { issue: 3 })).written.issue).toBe('Only a title\n');
  });

  test('one bad pull request does not stop the others, and nothing is overwritten', async () => {
    const options = { out: join(root, 'several'), env: { GITHUB_API_URL: github.url } };
    const first = await importGitHub(
      ['acme/shop#15', 'acme/shop#99', 'https://github.com/acme/shop/pull/10/files'],
      options,
    );
    expect(first.problems.map(({ message }) => message)).toEqual([
      expect.stringContaining('links no issue'),
      'GitHub cannot find acme/shop#99',
    ]);
    const file = first.cases[0]?.file ?? '';
    writeFileSync(file, 'edited');
    expect((await importGitHub(['acme/shop#10'], options)).cases).toMatchObject([{ kept: true }]);
    expect(readFileSync(file, 'utf8')).toBe('edited');
  });

  test('a malformed reference is refused before any request', async () => {
    const out = join(root, 'never');
    await expect(
      importGitHub(['acme/shop#10', 'acme/..#1', 'shop'], { out, env: { GITHUB_API_URL: github.url } }),
    ).rejects.toMatchObject({ problems: [{ field: 'acme/..#1' }, { field: 'shop' }] });
    expect(existsSync(out)).toBe(false);
  });

  const quotaUsedUp = (seconds: number) => ({
    status: 403,
    headers: {
      'x-ratelimit-remaining': '0',
      'x-ratelimit-reset': String(Math.floor(Date.now() / 1000) + seconds),
    },
    body: { message: 'API rate limit exceeded' },
  });

  test('short rate limits of both sorts are waited out, aloud', async () => {
    const secondary = {
      status: 429,
      headers: { 'retry-after': '1' },
      body: { message: 'You have exceeded a secondary rate limit' },
    };
    github.interruptions.push(quotaUsedUp(0), secondary);
    const said: string[] = [];
    expect((await imported(10, { progress: (text) => said.push(text) })).written.base).toBe(forkPoint);
    expect(said.filter((text) => text.includes('rate limit'))).toHaveLength(2);
  });

  test('a long rate limit and a bad token name the variable', async () => {
    github.interruptions.push(quotaUsedUp(3000), { status: 401, body: { message: 'Bad credentials' } });
    await expect(imported(10)).rejects.toThrow(/rate limit is used up until .* Set GITHUB_TOKEN/);
    await expect(imported(10, { env: { GITHUB_TOKEN: 'made-up' } })).rejects.toThrow('Renew GITHUB_TOKEN');
  });
});

describe('a case that names a pull request', () => {
  async function load(cases: object[], home: string, select?: string, suite = {}) {
    writeFileSync(join(root, 'pulls.json'), JSON.stringify(cases));
    const services = await openServices({
      ...process.env,
      RETRIAL_STORE: '',
      RETRIAL_HOME: join(root, home),
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: '',
      GH_TOKEN: '',
    });
    const value = {
      cases: 'pulls.json',
      repos: { 'acme/shop': { source: repo } },
      variants: [{ id: 'floor', agent: 'noop' }],
      ...suite,
    };
    return { services, ...(await loadSuite({ value, folder: root }, services, { select, runsHere: false })) };
  }

  test('is imported on first use only', async () => {
    const written = [{ id: 'cart', github: 'acme/shop#10', labels: { size: 'XS' } }];
    const { cases, services } = await load(written, 'first');
    const task = await services.blobs.json(cases[0]?.blob ?? '', patchCase);
    expect(task).toMatchObject({ labels: { size: 'XS', sig: 'node' }, snapshot: forkPoint });
    expect(await services.blobs.text(task.reference ?? '')).toContain(fixedLine);
    const asked = github.requests.length;
    expect((await load(written, 'first')).cases).toEqual(cases);
    expect(github.requests).toHaveLength(asked);
  });

  test('the bundled study imports its nine, for three access modes of five minutes', async () => {
    const study = parse(readFileSync('cases/retrieval-study/suite.yaml', 'utf8'));
    const path = resolve('cases/retrieval-study', study.cases);
    const { cases, suite } = await load([], 'study', undefined, { ...study, cases: path });
    expect(cases.map(({ labels }) => labels.size).join(' ')).toBe('XS M L S S M M XL M');
    const asked = github.requests.map(({ url }) => url);
    for (const number of studied) expect(asked).toContain(`/repos/kubernetes/kubernetes/pulls/${number}`);
    expect(suite).toMatchObject({
      budget: { time: '5m' },
      search: { mode: 'hybrid' },
      variants: ['rag', 'hybrid', 'local'].map((access) => ({ access })),
    });
  });

  test('is not imported unless selected, and is left out aloud if it has no issue', async () => {
    const written = [
      { id: 'a', github: 'acme/shop#12' },
      { id: 'b', github: 'acme/shop#15' },
      { id: 'c', github: 'acme/shop#99' },
    ];
    const { cases, caveats } = await load(written, 'second', 'a|b');
    expect(cases.map(({ id }) => id)).toEqual(['a']);
    expect(caveats.join('\n')).toMatch(/a: The issue may give the fix away.*b is left out/s);
  });
});
