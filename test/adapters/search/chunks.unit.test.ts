import fc from 'fast-check';
import { expect, test } from 'vitest';
import { outline } from '../../../adapters/search/outline.js';
import { chunksOf } from '../../../domain/search/chunks.js';
import { countTerms } from '../../../domain/search/terms.js';

fc.configureGlobal({ seed: 20_260_101 });

async function cut(path: string, text: string) {
  return chunksOf(text.split('\n'), await outline(path, text));
}

const spans = (chunks) =>
  chunks.map(({ symbol, startLine, endLine }) => `${startLine}-${endLine} ${symbol}`.trim());

test('a function takes the comment above it, and a class is cut around its methods', async () => {
  const text = 'import os\n\nclass A:\n    size = 1\n\n    # why\n    def run(self):\n        pass\n';
  expect(spans(await cut('a.py', text))).toEqual(['1-1', '3-4 A', '6-8 A.run']);
});

test('a long function, and a file with no grammar, are cut evenly by lines', async () => {
  expect(spans(await cut('a.py', `def f():\n${'    go()\n'.repeat(99)}`))).toEqual(['1-50 f', '51-100 f']);
  expect(spans(await cut('a.rb', 'go\n'.repeat(100).trim()))).toEqual(['1-50', '51-100']);
});

test('every line with a word is in exactly one chunk, however broken the code', async () => {
  const line = fc.constantFrom(
    'class A {',
    'run() {',
    'function f() {',
    '}',
    '',
    '// note',
    'const g = () => 1;',
  );
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 150, size: 'max' }), async (lines) => {
      const chunks = await cut('a.js', lines.join('\n'));
      const holders = (at) =>
        chunks.filter(({ startLine, endLine }) => startLine <= at && at <= endLine).length;
      expect(lines.filter((text, i) => /\w/.test(text) && holders(i + 1) !== 1)).toEqual([]);
    }),
    { numRuns: 30 },
  );
});

test('identifiers are split alike in every style', () => {
  const termsIn = (text) => [...countTerms(text).keys()];
  expect(termsIn('parseHTTPHeaders')).toEqual(['pars', 'http', 'header', 'parsehttpheaders']);
  expect(termsIn('PARSE_HTTP_HEADERS')).toEqual(termsIn('parseHTTPHeaders'));
});
