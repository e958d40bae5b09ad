import { expect, test } from 'vitest';
import { scorerFor } from '../../../adapters/search/backends/dot-products.js';
import { pack } from '../../../adapters/search/backends/packed-points.js';

const vector = (values: number[], ids: number[] = []) => ({
  ids: new Uint32Array(ids),
  values: new Int16Array(values),
});

function scores(query, ...vectors) {
  const found = new Int32Array(vectors.length).fill(-1);
  const chunk = { symbol: '', startLine: 1, endLine: 1 };
  scorerFor(query)(pack(vectors.map((one) => ({ chunk, ...one }))), found);
  return [...found];
}

test.each([1, 7, 8, 9, 21])('counts every dimension of a dense vector that has %i', (size) => {
  const counting = Array.from({ length: size }, (_, i) => i + 1);
  const squares = (size * (size + 1) * (2 * size + 1)) / 6;
  const opposite = counting.map((value) => -2 * value);
  expect(scores(vector(counting), vector(counting), vector(opposite))).toEqual([squares, -2 * squares]);
});

test('tells apart the terms whose ids share their low bits', () => {
  const [a, b, c] = [0x0000_0005, 0xffff_0005, 0x8000_0005];
  const points = [vector([1, 2, 3], [a, b, c]), vector([]), vector([4], [c]), vector([5], [b])];
  expect(scores(vector([10, 100], [a, b]), ...points)).toEqual([210, 0, 0, 500]);
});
