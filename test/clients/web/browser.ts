import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, expect } from 'vitest';
import which from 'which';
import { lacks } from '../../support/programs.js';

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => which.sync(name, { nothrow: true }))
  .find(Boolean);

export const lacksBrowser = () => lacks('Chromium', executablePath);

export const phone = { viewport: { width: 360, height: 740 } };

/**
 * Gives `visit`, which opens a page in a fresh profile. A test fails if one of its pages logs an error
 * (other than those that `expecting` matches) or asks another host for anything.
 */
export function useBrowser() {
  let launched: ReturnType<typeof chromium.launch>;
  const pages = [];
  const complaints = [];
  afterEach(async () => {
    const made = complaints.splice(0);
    await Promise.all(pages.splice(0).map((page) => page.close()));
    complaints.length = 0;
    expect(made).toEqual([]);
  });
  afterAll(async () => (await launched)?.close());

  return async function visit(url, { expecting = undefined, ...options } = {}) {
    launched ??= chromium.launch({ executablePath, args: ['--disable-gpu'] });
    const page = await (await launched).newPage(options);
    pages.push(page);
    page.setDefaultTimeout(120_000);
    page.on('console', (message) => {
      if (message.type() === 'error' && !expecting?.test(message.text())) complaints.push(message.text());
    });
    page.on('pageerror', (error) => complaints.push(error.stack));
    page.on('request', (request) => {
      if (new URL(request.url()).host !== new URL(url).host) complaints.push(`Asked for ${request.url()}`);
    });
    await page.goto(url);
    return page;
  };
}

export const see = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();
export const follow = (within, name) => within.getByRole('link', { name }).first().click();
export const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
export const openStep = (page) => page.locator('[aria-current=step]:has(details[open] .body)');

/** Nothing that axe calls serious or critical, and no sideways scrolling of the page. */
export async function expectUsable(page) {
  await page.waitForFunction(
    () =>
      document.querySelector('h1') &&
      !document.querySelector('.loading, [aria-busy=true], .figure-plot:empty'),
  );
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes: [node] }) => `${id}: ${node.html} ${node.failureSummary}`);
  expect(serious, page.url()).toEqual([]);
  expect(
    await page.evaluate(() => document.documentElement.scrollWidth - innerWidth),
    page.url(),
  ).toBeLessThanOrEqual(0);
}
