import { parse as parseCsv } from 'csv-parse/sync';
import fc from 'fast-check';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { marked } from 'marked';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { type ReportFormat, renderReport, reportFormats } from '../../../clients/render/index.js';
import { markdownText } from '../../../clients/render/markdown.js';
import { terminalText } from '../../../clients/render/terminal.js';
import type { Block } from '../../../domain/report/blocks.js';
import { buildReport } from '../../../domain/report/report.js';
import {
  formatMs,
  formatNumber,
  formatPercent,
  formatTokens,
  formatUsd,
  oneLine,
} from '../../../domain/report/text.js';
import { noUsage } from '../../../domain/trace/usage.js';
import { madeUpRun, type Particulars, times } from './made-up-run.js';

fc.configureGlobal({ seed: 20_260_101, numRuns: 300 });

function render(format: ReportFormat, grid: Record<string, string>, particulars?: Particulars, full = false) {
  const { run, results } = madeUpRun(grid, particulars);
  return renderReport(buildReport(run, results), format, { full });
}

const widest = (text: string) => Math.max(...text.split('\n').map((line) => stringWidth(line)));

describe('the terminal report', () => {
  test('is short, best first, and labels baselines', async () => {
    const text = await render('terminal', { noop: times(300, 'FFF'), a: times(100, 'PPF PPP FFF') });
    expect(text).toMatch(/\na +55\.6% .* 500\/900 .*\nnoop \(baseline\) +0% /);
    expect(text.split('\n').length).toBeLessThan(20);
  });

  test('has the long tables on request', async () => {
    const text = await render('terminal', { a: 'PF PE' }, {}, true);
    expect(text).toMatch(/c1 +flaky 1\/2\nc2 +1\/1, 1 error/);
    expect(text).toMatch(/Time per case[\s\S]*Average +1s/);
  });

  test('says that a run is unfinished, and why', async () => {
    const { run, results } = madeUpRun({ a: 'P . .' });
    const ending = { format: 1, state: 'stopped', reason: 'KEY was refused', at: run.createdAt } as const;
    expect(oneLine(await renderReport(buildReport(run, results, { ending })))).toMatch(
      /UNFINISHED: 2 of 3 attempts.*stopped: KEY was refused\. .*retrial resume made-up/,
    );
  });

  test('shows errors with their bounds and reasons', async () => {
    expect(await render('terminal', { a: 'E E P' })).toMatch(
      /a +2 +0 +33\.3% +100%\n\n- a, 2 errors \(c1, c2\)/,
    );
  });

  test('does not write an unknown price as $0', async () => {
    const text = await render(
      'terminal',
      { a: 'P' },
      { result: () => ({ agent: { ...noUsage, calls: 1, usd: null } }) },
    );
    expect(text).toContain('unknown');
    expect(text).not.toContain('$');
  });

  test('fits 100 columns with many variants and long, wide names', async () => {
    const grid = Object.fromEntries(
      [...Array(12).keys()].map((n) => [`${'模型'.repeat(n * 4)}-${n}`, 'PF EP']),
    );
    expect(
      widest(await render('terminal', grid, { ids: ['x'.repeat(200), '🙂'.repeat(70)] }, true)),
    ).toBeLessThanOrEqual(100);
  });

  test('loses no cell of a table that is too wide', () => {
    const cells = [...Array(40).keys()].map((n) => `cell-${n}.`);
    const text = terminalText([{ type: 'table', columns: cells.map(() => ({ title: 'T' })), rows: [cells] }]);
    expect(cells.filter((cell) => !text.includes(cell))).toEqual([]);
  });
});

describe('text stays text', () => {
  const ids = ['=SUM(A1)', '<b>a|b</b> & "c"', '@x,]]>', 'true'];
  const reason = '\x1b[31mred\x1b]0;title\x07\x00\x9b2J\u202e\ud800\uffff\r\n<i>"end"';
  const awkward = { ids, result: () => ({ reason }) };
  const grid = { '+v': 'EP FP UP P.' };

  test.each(Object.keys(reportFormats) as ReportFormat[])('%s holds no control character', async (format) => {
    expect(await render(format, grid, awkward, true)).not.toMatch(/[^\P{Cc}\n]|[\p{Cs}\u202e]/u);
  });

  test('JSON keeps every character', async () => {
    expect(JSON.parse(await render('json', grid, awkward)).cases[0].cells[0].attempts[0].reason).toBe(reason);
  });

  test('CSV holds no formula, and leaves undefined values empty', async () => {
    const rows = parseCsv<Record<string, string>>(await render('csv', { '+v': 'E F U P' }, awkward), {
      columns: true,
    });
    expect(rows.map((row) => [row.case, row.variant, row.rate])).toEqual([
      ["'=SUM(A1)", "'+v", ''],
      [ids[1], "'+v", '0'],
      ["'@x,]]>", "'+v", ''],
      ['true', "'+v", '1'],
    ]);
  });

  test('JUnit is well formed, and tells failures from errors and skips', async () => {
    const xml = await render('junit', grid, awkward);
    expect(XMLValidator.validate(xml)).toBe(true);
    const { testsuite } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' }).parse(
      xml,
    ).testsuites;
    expect(testsuite).toMatchObject({ tests: '8', failures: '1', errors: '1', skipped: '2' });
    expect(testsuite.testcase).toMatchObject([
      { name: `${ids[0]} #1`, error: { message: 'red <i>"end"' } },
      { time: '1.000' },
      { name: `${ids[1]} #1`, failure: {} },
      {},
      { skipped: {} },
      {},
      {},
      { name: 'true #2', skipped: {} },
    ]);
  });

  test('Markdown renders any text as itself, wherever it stands', async () => {
    const piece = fc.constantFrom(
      ...'\\`*_~|#[]()<>&!$-+=:.1ab \n',
      '&amp;',
      '<b>',
      '[a](b)',
      '---',
      '1. ',
      '[x] ',
    );
    const plain = (html: string) =>
      html.replace(/<\/?(h1|p|ul|li|table|thead|tbody|tr|th|td)>|\n/g, '').replaceAll('&#39;', "'");
    const escaped = (text: string) =>
      text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: piece, minLength: 1 }), async (text) => {
        fc.pre(oneLine(text) !== '');
        const blocks: Block[] = [
          { type: 'heading', text },
          { type: 'paragraph', text },
          { type: 'list', items: [text] },
          { type: 'table', columns: [{ title: text }], rows: [[text]] },
        ];
        expect(plain(await marked.parse(markdownText(blocks)))).toBe(escaped(oneLine(text)).repeat(5));
      }),
    );
  });
});

test.each([
  [formatPercent(0.9999), '99.9%'],
  [formatPercent(0.0001), '0.1%'],
  [formatPercent(null), '-'],
  [formatNumber(1_234_567.0625, 4), '1,234,567.0625'],
  [formatTokens(999.6), '1.0k'],
  [formatTokens(999_700), '1.0M'],
  [formatMs(76_400), '1m 16s'],
  [formatUsd(0.000_01), '<$0.0001'],
  [formatUsd(1234.5), '$1,234.50'],
])('a figure is written as %s', (written, expected) => {
  expect(written).toBe(expected);
});
