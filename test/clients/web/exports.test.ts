import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { build } from 'esbuild';
import { Hono } from 'hono';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { project } from '../../support/project.js';
import { expectUsable, follow, lacksBrowser, openStep, see, useBrowser } from './browser.js';
import { oddCase, secret, storeRuns } from './stored-runs.js';

let p;
beforeAll(async () => {
  p = await project();
  await storeRuns(p.env);
});
afterAll(() => p?.close());

async function html(name, ...flags) {
  const { stdout } = await p.cli('report', 'main', '--format', 'html', ...flags);
  await p.write({ [name]: stdout });
  return { text: stdout, url: pathToFileURL(join(p.dir, name)).href };
}

function siteText(folder) {
  const entries = readdirSync(join(p.dir, folder), { recursive: true, withFileTypes: true });
  return entries
    .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), 'utf8') : []))
    .join('');
}

test("the browser's code holds no statistics", async () => {
  const { metafile } = await build({
    entryPoints: ['clients/web/main.tsx'],
    bundle: true,
    write: false,
    metafile: true,
  });
  const fromDomain = Object.keys(metafile.inputs).filter((path) =>
    /^(domain|kinds\/\w+\/(?!view))/.test(path),
  );
  expect(fromDomain.sort()).toEqual([
    'domain/campaigns/outcome.ts',
    'domain/explain/blocks.ts',
    'domain/report/layout/decision-blocks.ts',
    'domain/report/layout/table.ts',
    'domain/report/layout/variant-fields.ts',
    'domain/report/text.ts',
    'domain/trace/first-difference.ts',
    'domain/trace/gist.ts',
    'domain/trace/select-events.ts',
    'domain/trace/unfinished.ts',
    'kinds/patch/report/terms.ts',
    'kinds/task/report/terms.ts',
    'kinds/triage/report/terms.ts',
  ]);
});

test('a site has traces only on request, even where it replaces one that had them', async () => {
  await p.cli('export', 'main', '--format', 'site', '--traces');
  expect(siteText('site')).toContain(secret);
  expect((await p.cli('export', 'main', '--format', 'site')).exitCode).toBe(0);
  expect(siteText('site')).not.toContain(secret);
});

test.each([
  [['export', 'main', '--format', 'site', '--out', 'mine'], /index.html that Retrial did not write/],
  [['export', 'main', '--format', 'site', '--out', 'mine/index.html'], /--out must name a folder/],
  [['export', 'main', '--traces'], /go with --format site/],
  [['report', 'main', '--traces'], /goes with --format html/],
])('%j is refused, and overwrites nothing', async (args, message) => {
  await p.write({ 'mine/index.html': 'My page' });
  expect(await p.cli(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  expect(siteText('mine')).toBe('My page');
});

describe.skipIf(lacksBrowser())('in a browser', () => {
  const visit = useBrowser();
  let host;
  beforeAll(async () => {
    const sandboxed = (c, next) => {
      c.header('content-security-policy', 'sandbox allow-scripts');
      return next();
    };
    const { fetch } = new Hono().use('/sandboxed.html', sandboxed).use(serveStatic({ root: p.dir }));
    host = serve({ fetch, port: 0, hostname: '127.0.0.1', overrideGlobalObjects: false });
    await once(host, 'listening');
  });
  afterAll(() => host?.close().closeAllConnections());
  const hosted = (path) => `http://127.0.0.1:${host.address().port}/${path}`;

  test('one file has the views and filters, and no trace', async () => {
    const { text, url } = await html('report.html');
    expect(text).not.toContain(secret);
    const page = await visit(url);
    await expectUsable(page);
    await follow(page, 'worse: new against old');
    await page.getByLabel('size').selectOption('S');
    await see(page, /new is worse than old on these 3 cases/);
    await follow(page, 'Why it fails');
    await follow(page, '6: Retrieval, new');
    await follow(page, oddCase);
    await see(page, 'This export has no trace of it');

    const plain = await visit(url, { javaScriptEnabled: false });
    expect(await plain.locator('pre').innerText()).toMatch(/old +100%/);
  });

  test('one file has the traces on request, of the chosen cases only, and works where CI sandboxes it', async () => {
    const { text } = await html('sandboxed.html', '--traces', '--where', 'size=L');
    expect(text).not.toContain('needle 7.');
    const page = await visit(hosted('sandboxed.html'));
    await follow(page, 'Grid');
    await follow(page, 'Attempt 1: fail');
    await follow(page, 'Last tool call');
    await see(openStep(page), secret);
  });

  test("a site works under a path, as a project's GitHub Pages are", async () => {
    await p.cli('export', 'main', '--format', 'site', '--out', 'pages/repo', '--traces');
    const page = await visit(hosted('pages/repo/'));
    await follow(page, 'worse: new against old');
    await follow(page, 'Side by side');
    await follow(page, 'Last tool call');
    await see(openStep(page), secret);
  });
});
