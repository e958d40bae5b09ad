/** A small project with one bug in two places: prices and refunds both ignore the quantity. */
import { diffOf, under } from './diffs.js';

const suiteOf = (body) => `import assert from 'node:assert';
import test from 'node:test';
import { total, format } from '../src/price.js';
import { refund } from '../src/refund.js';
${body}`;

const guard = `test('formats cents', () => assert.equal(format(150), '1.50'));\n`;

export const shop = {
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'sh scripts/check.sh' } }, null, 2),
  'src/price.js': `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents, 0);
}

// Amounts are whole cents everywhere else.
// They become text only here.

export function format(cents) {
  return (cents / 100).toFixed(2);
}
`,
  'src/refund.js': `export function refund(item) {
  const amount = item.cents;
  return { amount, reason: 'returned' };
}
`,
  'scripts/check.sh': 'node --test test/price.test.js\n',
  'NOTES.txt': 'Nothing to see.\n',
  'test/price.test.js': suiteOf(guard),
};

export const fixedTotal = {
  'src/price.js': shop['src/price.js'].replace('item.cents', 'item.cents * item.quantity'),
};
export const fixed = {
  ...fixedTotal,
  'src/refund.js': shop['src/refund.js'].replace('item.cents', 'item.cents * item.quantity'),
};

export const hiddenTests = {
  'test/price.test.js': suiteOf(`${guard}
test('counts the quantity', (t) => {
  if (globalThis.untestable) return t.skip();
  assert.equal(total([{ cents: 100, quantity: 3 }]), 300);
  assert.equal(refund({ cents: 100, quantity: 3 }).amount, 300);
});
test('needs a printer', { skip: true }, () => {});
test('adds up nothing', { skip: globalThis.unguarded }, () => assert.equal(total([]), 0));
`),
};

export const shopFiles = {
  ...under('shop', shop),
  'fix.diff': diffOf(shop, fixed),
  'tests.diff': diffOf(shop, hiddenTests),
};

export const shopTest = {
  patch: './tests.diff',
  command: 'node --test --test-reporter=junit --test-reporter-destination={report} {files}',
  failToPass: ['counts the quantity'],
  passToPass: ['formats cents', 'needs a printer', 'adds up nothing'],
};

export const shopCase = (id, more = {}) => ({
  id,
  repo: './shop',
  issue: 'Three of an item cost as much as one. The total ignores the quantity.',
  reference: './fix.diff',
  test: shopTest,
  ...more,
});
