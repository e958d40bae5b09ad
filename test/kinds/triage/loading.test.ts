import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { afterAll, describe, expect, it } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { loadSuite } from '../../../adapters/suite-files/load-suite.js';
import { nearestThreads, pastThreads } from '../../../kinds/triage/run/precedents.js';
import { openSources } from '../../../kinds/triage/run/sources/open-sources.js';
import { isRetold } from '../../../kinds/triage/schema/threads.js';
import { project } from '../../support/project.js';
import { toolsOver } from './support/asking.js';
import { jsonl, thread } from './support/world.js';

const projects = [];
afterAll(() => Promise.all(projects.map((p) => p.close())));

const simple = 'id: a\nreport: It is stuck\nexpected_verdict: unknown\n';

async function load(files, settings = {}, prepare = async (_dir) => {}) {
  const suite = { cases: 'cards.yaml', variants: [{ id: 'v', agent: 'baseline' }], ...settings };
  const p = await project({ 'cards.yaml': simple, 'suite.yaml': suite, ...files });
  projects.push(p);
  await prepare(p.dir);
  const services = await openServices(p.env);
  const frozen = await loadSuite(join(p.dir, 'suite.yaml'), services);
  const cards = await Promise.all(frozen.cases.map((entry) => services.runs.case(entry)));
  const tools = async (asOf?) => toolsOver(await openSources(frozen.suite, services), asOf);
  return { ...frozen, services, cards, tools };
}

describe('cards', () => {
  const plain = `id: card-014
report: >
  Contractor cannot submit the estimate.
  The button is grey.
expected_verdict: user_error
expected_evidence:
  - the order's state blocks estimates
  - nothing in the logs
resolution: thread/2f9c1   # confirmed by an operator
notes: >
  The button is right to be grey.
`;

  it('load with plain words for evidence, and get three attempts', async () => {
    const { cards, suite, caveats } = await load({ 'cards.yaml': plain });
    expect(cards).toEqual([
      {
        kind: 'triage',
        id: 'card-014',
        labels: {},
        report: 'Contractor cannot submit the estimate. The button is grey.',
        verdict: 'user_error',
        evidence: [{ text: "the order's state blocks estimates" }, { text: 'nothing in the logs' }],
        resolution: 'thread/2f9c1',
        notes: 'The button is right to be grey.',
      },
    ]);
    expect(suite).toMatchObject({ attempts: 3, extraAttempts: 2 });
    expect(caveats).toEqual([expect.stringContaining('names no judge')]);
  });

  it('with no date are warned of, where the logs could tell how they ended', async () => {
    const { caveats } = await load(
      { 'app.log': 'x' },
      { sources: { logs: { type: 'files', path: 'app.log' } } },
    );
    expect(caveats).toEqual([expect.stringContaining('sees later logs and tickets')]);
  });

  it('load many to a file, as Windows saves them', async () => {
    const text = `\ufeff${plain}---\n- { id: 2, report: x, expected_verdict: " Code Bug", reported_at: 2025-03-04 14:00 +01:00 }\n- { id: 3, report: x, expected_verdict: USER-ERROR, reported_at: 2025-03-04 }\n`;
    const { cards } = await load({ 'cards.yaml': text.replaceAll('\n', '\r\n') });
    expect(cards.map(({ id, verdict, reportedAt }) => [id, verdict, reportedAt])).toEqual([
      ['card-014', 'user_error', undefined],
      ['2', 'code_bug', '2025-03-04T13:00:00.000Z'],
      ['3', 'user_error', '2025-03-04'],
    ]);
  });

  it('keep evidence in words that holds a colon, which YAML takes for a mapping', async () => {
    const { cards } = await load({
      'cards.yaml': `${simple}expected_evidence:\n  - status: blocked\n  - 404\n`,
    });
    expect(cards[0].evidence).toEqual([{ text: 'status: blocked' }, { text: '404' }]);
  });

  it.each([
    [
      'id: b\nreport: x\nexpected_verdict: flaky',
      /cards\.yaml:7: expected_verdict: "flaky" is not a verdict/,
    ],
    ['id: b\nexpected_verdict: unknown', /cards\.yaml:5: report: /],
    ['id: b\nreport: " "\nexpected_verdict: unknown', /cards\.yaml:6: report: /],
    [
      'id: b\nreport: x\nexpected_verdict: unknown\nreported_at: 03/04/2025',
      /cards\.yaml:8: reported_at: expected a date such as/,
    ],
    [
      'id: b\nreport: x\nexpected_verdict: unknown\nexpected_evidence:\n  - { text: x, matches: "(" }',
      /cards\.yaml:9: expected_evidence\[0\]\.matches/,
    ],
    [
      'id: b\nreport: x\nexpected_verdict: unknown\nexpected_evidence:\n  - { text: x, table: orders }',
      /cards\.yaml:9: .*could reach the database/,
    ],
  ])('are refused by file and line: %j', async (second, message) => {
    await expect(load({ 'cards.yaml': `${simple}---\n${second}\n` })).rejects.toThrow(message);
  });
});

describe('sources that are files', () => {
  it('give the newest log lines before the report, from plain and gzipped files', async () => {
    const files = {
      'logs/new.log':
        '2025-03-04 10:00:00,5 ERROR boom 2\r\n  at boom()\r\n2025-03-05T00:00:00Z ERROR boom 3\r\n  at boom(later)',
      'logs/old.log.gz': gzipSync('{"time":"2025-03-03T10:00:00Z","msg":"boom 1"}\n'),
    };
    const { tools } = await load(files, { sources: { logs: { type: 'files', path: 'logs' } } });
    expect(
      (await (await tools('2025-03-04T12:00:00Z')).call('search_logs', { query: 'BOOM' })).output.split('\n'),
    ).toEqual([
      '{"time":"2025-03-03T10:00:00Z","msg":"boom 1"}',
      '2025-03-04 10:00:00,5 ERROR boom 2',
      '  at boom()',
    ]);
  });

  it('give a ticket as it stood at the report', async () => {
    const comments = [{ at: '2025-03-09', body: 'The cause' }];
    const tickets = [{ id: 1, title: 'Stuck', created_at: '2025-03-01', closed_at: '2025-03-09', comments }];
    const { tools } = await load(
      { 'tickets.json': tickets },
      { sources: { issues: { type: 'files', path: 'tickets.json' } } },
    );
    const { call } = await tools('2025-03-04T12:00:00Z');
    expect((await call('read_issue', { id: 1 })).output).toBe('#1 [open] Stuck\nFiled 2025-03-01');
    expect((await call('search_issues', { query: 'cause' })).output).toBe('Nothing found.');
  });

  it.each(['files', 'git'])(
    'show code of type %s, but no card, thread, dot file or link beside it',
    async (type) => {
      const files = {
        'src/app.js': '// stuck here\n',
        '.env': 'stuck',
        'other/suite-cards.yml': simple,
        'threads.jsonl': jsonl([thread('t', '2025-01-01', 'stuck', 'why')]),
      };
      const settings = { sources: { code: { type, path: '.' } }, threads: { path: 'threads.jsonl' } };
      const { tools } = await load(files, settings, async (dir) => {
        await symlink('cards.yaml', join(dir, 'link.txt'));
        const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
        for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'All']])
          await execa('git', args, { cwd: dir });
      });
      const { call } = await tools();
      expect((await call('search_code', { query: 'stuck' })).output).toBe('src/app.js:1: // stuck here');
      for (const path of ['src/../cards.yaml', 'other/suite-cards.yml'])
        expect((await call('read_file', { path })).output).toBe('Nothing found.');
    },
  );

  it.each([
    [{ sources: { logs: { type: 'files', path: 'nope' } } }, /sources\.logs\.path: nope does not exist/],
    [
      { sources: { code: { type: 'git', path: '.' } } },
      /sources\.code\.path: .*not the top of a git repository/,
    ],
    [{ sources: { database: { type: 'postgres', urlEnv: 'postgres://me:pw@host/db' } } }, /not its value/],
    [{ threads: { path: 'export.zip' } }, /Unzip it/],
    [{ variants: [{ id: 'v', agent: 'baseline', triage: { precedents: true } }] }, /no past threads to show/],
  ])('are refused when wrong: %j', async (settings, message) => {
    await expect(load({}, settings)).rejects.toThrow(message);
  });
});

describe('past threads', () => {
  const stamp = (day) => `${Date.UTC(2025, 2, day) / 1000}.000100`;
  const said = (day, root, text, more = {}) => ({
    type: 'message',
    ts: stamp(day),
    thread_ts: stamp(root),
    user: 'U1',
    text,
    ...more,
  });
  const slack = {
    'slack/users.json': [{ id: 'U1', name: 'ana', real_name: 'Ana' }],
    'slack/channels.json': [{ id: 'C1', name: 'bugs' }],
    'slack/bugs/2025-03-01.json': [
      said(1, 1, 'Order stuck &amp; <@U1> says <https://example.com/7|order 7> &lt;b&gt;'),
      { type: 'message', subtype: 'channel_join', ts: '1740790000.000200', user: 'U1', text: 'joined' },
    ],
    'slack/bugs/2025-03-02.json': [
      said(2, 1, '', { user: undefined, username: 'bot', attachments: [{ fallback: 'Fixed' }] }),
    ],
    'slack/bugs/2025-03-03.json': [
      said(3, 3, 'Stuck too'),
      said(4, -20, 'A reply to a thread that the export lacks'),
    ],
    'slack/bugs/2025-03-05.json': [said(5, 5, 'Stuck again')],
    'slack/bugs/2025-03-06.json': [said(6, 5, 'Its own answer'), said(7, 3, 'Answered after the report')],
  };
  const link = `https://acme.slack.com/archives/C1/p${stamp(5).replace('.', '')}`;

  it('come from a Slack export, with replies joined across days and markup undone', async () => {
    const threads = await pastThreads(await load(slack, { threads: { path: 'slack' } }));
    expect(threads.map(({ id }) => id)).toEqual([1, 3, 5].map((day) => `bugs/${stamp(day)}`));
    expect(threads[0].messages).toEqual([
      {
        author: 'Ana',
        at: '2025-03-01T00:00:00.000Z',
        text: 'Order stuck & @Ana says order 7 (https://example.com/7) <b>',
      },
      { author: 'bot', at: '2025-03-02T00:00:00.000Z', text: 'Fixed' },
    ]);
  });

  it('date a card by its own thread, and are retrieved only if they had ended by then', async () => {
    const loaded = await load(
      { ...slack, 'cards.yaml': `${simple}resolution: ${link}\n` },
      { threads: { path: 'slack' } },
    );
    expect(loaded.cards[0].reportedAt).toBe('2025-03-05T00:00:00.000Z');
    expect((await nearestThreads(loaded.cards[0], loaded)).map(({ id }) => id)).toEqual([`bugs/${stamp(1)}`]);
  });

  it('are never retrieved for a card with no date, and the report says so', async () => {
    const loaded = await load(slack, { threads: { path: 'slack' } });
    expect(await nearestThreads(loaded.cards[0], loaded)).toEqual([]);
    expect(loaded.caveats).toEqual([expect.stringContaining('No past thread is retrieved for 1 card (a)')]);
  });

  it("keep the words of Slack's forms and apps, and the names of guests", async () => {
    const blocks = [
      { type: 'section', text: { type: 'mrkdwn', text: 'Order stuck' }, fields: [{ text: 'Order: 7' }] },
      { type: 'markdown', text: 'of another shape' },
    ];
    const attachments = [{ fallback: '[no preview]', fields: [{ title: 'Attempts', value: 3 }] }];
    const day = [
      said(1, 1, null, { user: null, username: 'form', blocks, attachments }),
      said(2, 1, 'Mine', { user: 'W9', user_profile: { real_name: 'Guest' } }),
    ];
    const [{ messages }] = await pastThreads(
      await load({ 'slack/bugs/2025-03-01.json': day }, { threads: { path: 'slack' } }),
    );
    expect(messages.map(({ author, text }) => [author, text])).toEqual([
      ['form', 'Order stuck\nOrder: 7\nAttempts: 3'],
      ['Guest', 'Mine'],
    ]);
  });

  it('are not retrieved if edited after the report, nor mined if their report was', async () => {
    const day = [said(1, 1, 'Stuck [solved: see above]', { edited: { ts: stamp(9) } }), said(2, 1, 'Hm')];
    const loaded = await load(
      { 'slack/bugs/2025-03-01.json': day, 'cards.yaml': `${simple}reported_at: 2025-03-05\n` },
      { threads: { path: 'slack' } },
    );
    expect(await nearestThreads(loaded.cards[0], loaded)).toEqual([]);
    expect((await pastThreads(loaded)).map(isRetold)).toEqual([true]);
  });

  it("give the hour to a card that has only the day, and know their link with Slack's suffix", async () => {
    const own = { ...thread('t', '2025-03-05T09:00:00Z', 'Stuck', 'Why'), url: link };
    const card = `${simple}reported_at: 2025-03-05\nresolution: ${link}?cid=C1\n`;
    const { cards } = await load(
      { 't.jsonl': jsonl([own]), 'cards.yaml': card },
      { threads: { path: 't.jsonl' } },
    );
    expect(cards[0].reportedAt).toBe('2025-03-05T09:00:00.000Z');
  });

  it.each([
    ['t.jsonl', 't.jsonl', '{oops\n', false],
    ['slack', 'slack/bugs/2025-03-01.json', '[{oops', false],
    ['slack', 'slack/bugs/2025-03-01.json', '[{"ts": "noon"}]', false],
    ['t.jsonl', 't.jsonl', '[]', true],
  ])('in %s, where %s is %j, are refused for one reason', async (path, file, text, isEmpty) => {
    const { problems } = await load({ [file]: text }, { threads: { path } }).catch((error) => error);
    expect(problems.map(({ message }) => message.includes('holds no threads'))).toEqual([isEmpty]);
  });

  it('are refused by line in JSONL', async () => {
    const lines = jsonl([
      thread('t', '2025-01-01', 'x'),
      thread('u', 'yesterday', 'x'),
      thread('t', '2025-01-01', 'x'),
    ]);
    await expect(load({ 't.jsonl': lines }, { threads: { path: 't.jsonl' } })).rejects.toThrow(
      /t\.jsonl:2: messages\[0\]\.at.*t\.jsonl:3: id: "t" is there twice/s,
    );
  });
});
