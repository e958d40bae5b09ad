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

test.each([1, 7, 8, 9, 10, 21, 384])('counts every dimension of a dense vector that has %i', (size) => {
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

test.each([0, 1, 3, 4, 5, 8, 1001, 6])('finds a term wherever it stands among %i', (size) => {
  const ids = Array.from({ length: size }, (_, i) => i + 1);
  const points = ids.map((id) => vector([id], [id]));
  expect(
    scores(
      vector(
        ids.map(() => 2),
        ids,
      ),
      ...points,
    ),
  ).toEqual(ids.map((id) => 2 * id));
  expect(scores(vector([2], [size]), vector(ids, ids))).toEqual([2 * size]);
});
