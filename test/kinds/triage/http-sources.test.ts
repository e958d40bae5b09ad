import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { githubCode, githubIssues } from '../../../kinds/triage/run/sources/http/github.js';
import { gitlabCode, gitlabIssues } from '../../../kinds/triage/run/sources/http/gitlab.js';
import { loki } from '../../../kinds/triage/run/sources/http/loki.js';
import { settingOf, toolsOver } from './support/asking.js';
import * as hosts from './support/hosts.js';

const env = { TOKEN: hosts.token, WRONG: 'another-made-up-token' };

function using(routes) {
  const host = {};
  beforeAll(async () => Object.assign(host, await hosts.startHost(routes)) && undefined);
  afterAll(() => host.close());
  return host;
}

/** What holds for every HTTP source. `search` takes settings, and gives tools and a search that finds something. */
function meetsSetbacks(host, search) {
  it('waits as long as a 429 says, off the clock, and goes on', async () => {
    host.setbacks.push({ status: 429, headers: { 'retry-after': '7' } });
    const { ask, waits } = search();
    expect((await ask()).isError).toBeUndefined();
    expect(waits).toEqual([7000]);
  });

  it.each([
    ['a 503', { status: 503 }, {}, 'infrastructure', /is down: HTTP 503/],
    [
      'a rate limit that outlasts retryFor',
      { status: 429, headers: { 'retry-after': '3600' } },
      {},
      'infrastructure',
      /retryFor/,
    ],
    ["a proxy's login page", { body: '<html>' }, {}, 'infrastructure', /does not answer as its API should/],
    ['silence', null, { timeout: '1s' }, 'infrastructure', /timeout/],
    ['a wrong token', undefined, { tokenEnv: 'WRONG' }, 'permanent', /401.*the token in WRONG/],
  ])('takes %s for a fault, not for an empty result', async (_, setback, settings, kind, message) => {
    if (setback !== undefined) host.setbacks.push(setback);
    await expect(search(settings).ask()).rejects.toMatchObject({
      kind,
      message: expect.stringMatching(message),
    });
    host.setbacks.length = 0;
  });

  it('names a variable that is not set', () => {
    expect(() => search({ tokenEnv: 'UNSET' })).toThrow(/UNSET is not set/);
  });

  it('only ever reads', () => {
    expect([...host.methods]).toEqual(['GET']);
  });
}

describe.each([
  ['github', hosts.github, githubIssues, githubCode, 'repo'],
  ['gitlab', hosts.gitlab, gitlabIssues, gitlabCode, 'project'],
])('%s', (type, routes, issuesOf, codeOf, key) => {
  const host = using(routes);
  const written = (more) => ({
    type,
    url: host.url,
    [key]: 'acme/shop',
    tokenEnv: 'TOKEN',
    timeout: '1m',
    ...more,
  });
  const issues = (more) => issuesOf(settingOf('issues', written(more)), env);
  const tracker = (more?, asOf?) => toolsOver({ issues: issues(more) }, asOf);
  const code = (more?) => toolsOver({ code: codeOf(settingOf('code', written(more)), env) });

  it('follows pages up to the limit, and says that there is more', async () => {
    const lines = (
      await tracker({ limit: 120 }).call('search_issues', { query: 'STUCK order' })
    ).output.split('\n');
    expect(lines).toHaveLength(121);
    expect(lines.slice(-2)).toEqual([
      '#120 [closed] Stuck order 120: ',
      expect.stringContaining('There is more'),
    ]);
  });

  it("reads a ticket with every page of people's comments", async () => {
    const { output } = await tracker().call('read_issue', { id: '#5' });
    expect(output.match(/note \d+/g)).toEqual(Array.from({ length: 130 }, (_, at) => `note ${at}`));
    expect(output).not.toContain('milestone');
  });

  it('shows the tracker as it stood at the report', async () => {
    const { call } = tracker({}, '2025-01-02T01:30:00Z');
    expect((await call('search_issues', { query: 'stuck' })).output).toBe(
      '#1 [open] Stuck order 1: \n#2 [open] Stuck order 2: ',
    );
    expect((await call('read_issue', { id: 2 })).output.match(/note \d+/g)).toEqual(['note 0', 'note 1']);
    expect((await call('read_issue', { id: 3 })).output).toBe('Nothing found.');
  });

  it('searches and reads code at the ref', async () => {
    expect((await code().call('search_code', { query: 'fee' })).output).toMatch(
      /^src\/a b\.js(:1)?: const fee = 10;$/,
    );
    expect((await code({ ref: 'v1' }).call('search_code', { query: 'fee' })).output).not.toContain('10');
    expect((await code({ ref: 'v1' }).call('read_file', { path: './src/a b.js' })).output).toBe(
      'const fee = 11;\n',
    );
  });

  it("takes a ticket or file that is not there for the agent's mistake, and a project for the suite's", async () => {
    expect((await tracker().call('read_issue', { id: 999 })).output).toBe('Nothing found.');
    expect((await tracker().call('read_issue', { id: '../../../user' })).output).toBe('Nothing found.');
    expect((await code().call('read_file', { path: '../../nope' })).output).toBe('Nothing found.');
    await issues({}).ping(tracker().asking);
    await expect(issues({ [key]: 'acme/gone' }).ping(tracker().asking)).rejects.toMatchObject({
      kind: 'permanent',
    });
  });

  meetsSetbacks(host, (settings) => {
    const { call, waits } = tracker(settings);
    return { waits, ask: () => call('search_issues', { query: 'stuck' }) };
  });

  it('finds code by words in any order', async () => {
    expect((await code().call('search_code', { query: 'fee const' })).output).toContain('const fee = 10;');
  });

  it('is refused without the token that a search of code needs', () => {
    expect(() => settingOf('code', written({ tokenEnv: undefined }))).toThrow(/only with a token/);
  });

  if (type !== 'github') {
    it('leaves out code that lacks one of the words', async () => {
      expect((await code().call('search_code', { query: 'const tax' })).output).toBe('Nothing found.');
    });
    return;
  }

  it('does not take a search that timed out for one that found nothing', async () => {
    host.setbacks.push({ body: { total_count: 0, incomplete_results: true, items: [] } });
    await expect(tracker().call('search_issues', { query: 'stuck' })).rejects.toThrow(/is down.*timed out/);
  });

  it("takes the agent's qualifiers for text, and hands a search that is too long back to it", async () => {
    expect((await tracker().call('search_issues', { query: 'a" repo:other/secret' })).output).toBe(
      'Nothing found.',
    );
    expect(await tracker().call('search_issues', { query: 'x'.repeat(300) })).toMatchObject({
      isError: true,
      output: expect.stringContaining('422'),
    });
  });

  it('waits for the reset of a primary rate limit, and a minute for a secondary one', async () => {
    const reset = String(Math.floor(Date.now() / 1000) - 5);
    host.setbacks.push(
      { status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset } },
      { status: 403, body: { message: 'You have exceeded a secondary rate limit' } },
    );
    const { call, waits } = tracker();
    await call('search_issues', { query: 'stuck' });
    expect(waits).toEqual([1000, 60_000]);
  });
});

describe('loki', () => {
  const host = using(hosts.loki);
  const logs = (more) => {
    const written = {
      type: 'loki',
      url: host.url,
      selector: '{app="shop"}',
      tenant: 'shop',
      tokenEnv: 'TOKEN',
      limit: 3,
      timeout: '1m',
    };
    return loki(settingOf('logs', { ...written, ...more }), env);
  };
  const tools = (more?) => toolsOver({ logs: logs(more) }, '2025-03-04T00:08:00Z');
  const numbers = async (input, more?) =>
    (await tools(more).call('search_logs', input)).output.match(/n=\d|more/g);

  it('merges the streams into the newest lines before the report, and pages back by time', async () => {
    expect(await numbers({ query: 'error ORDER=7' })).toEqual(['n=6', 'n=7', 'n=8', 'more']);
    expect(await numbers({ query: 'error', until: '2025-03-04T00:01:00Z' })).toEqual(['n=0', 'n=1']);
    expect(await numbers({ query: 'error', until: '2026-01-01' })).toEqual(['n=6', 'n=7', 'n=8', 'more']);
    expect(await numbers({ query: 'error' }, { lookback: '1m' })).toEqual(['n=7', 'n=8']);
  });

  it("takes the agent's words for text, not for LogQL or a pattern", async () => {
    expect(await numbers({ query: 'a.b" n=3' })).toEqual(['n=3']);
    expect(await numbers({ query: 'n=.' })).toBeNull();
  });

  it("never blames the agent for one of Loki's own limits", async () => {
    await expect(logs({ limit: 200 }).ping(tools().asking)).rejects.toMatchObject({ kind: 'permanent' });
    host.setbacks.push({ status: 400, body: 'the query would read too many bytes' });
    await expect(numbers({ query: 'error' })).rejects.toMatchObject({ kind: 'infrastructure' });
  });

  it('blames the suite for a selector that Loki refuses', async () => {
    await expect(logs({ selector: '{app}' }).ping(tools().asking)).rejects.toMatchObject({
      kind: 'permanent',
      message: expect.stringContaining('parse error'),
    });
  });

  meetsSetbacks(host, (settings) => {
    const { call, waits } = tools(settings);
    return { waits, ask: () => call('search_logs', { query: 'error' }) };
  });
});
