import { expect, test } from 'vitest';
import { match } from '../../../kinds/task/run/match.js';

const holds = async (check, answer) => (await match(check, answer)).holds;

test.each([
  ['equals', 'Lima', ' Lima\n', true],
  ['equals', 'Lima', 'lima', false],
  ['equals', 'Lima', 'Lima.', false],
  ['equals', 'caf\u00e9\nau lait', 'cafe\u0301\r\nau lait', true],
  ['contains', 'Lima', 'It is Lima, I think', true],
  ['contains', 'a.c', 'abc', false],
  ['regex', '^\\d{4}$', '1821\n', true],
  ['regex', '(a+)+$', `${'a'.repeat(200)}b`, false],
  ['choice', 'B', '(b)', true],
  ['choice', 'B', '**B.** Lima', true],
  ['choice', 'B', 'A is tempting, and so is C.\nAnswer: B', true],
  ['choice', 'B', 'The answer is B because Lima is the capital.', true],
  ['choice', 'B', 'So \\boxed{B}', true],
  ['choice', 'B', 'The answer is A. No, the answer is C.', false],
  ['choice', 'B', 'B or C', false],
  ['choice', 'D', 'A. Quito\nB. Lima\nC. Cusco\nD. La Paz', false],
  ['choice', 'A', 'A city in Peru', false],
  ['choice', 'B', 'Answer: $B$', true],
  ['choice', 'B', 'The answer is \\(B\\).', true],
  ['choice', 'B', '$\\boxed{\\textbf{(B)}}$', true],
  ['choice', 'B', 'Answer: B, I think', true],
  ['choice', 'B', 'Answer: B, a city', true],
  ['choice', 'A', 'Answer: a, b', false],
  ['choice', 'A', 'Answer: A, or B', false],
  ['choice', 'spam', 'Reasoning:\nIt sells pills.\n\nspam', true],
  ['choice', 'spam', 'So $\\boxed{\\text{spam}}$ it is.', true],
  ['choice', 'negative', 'positive\nnegative', false],
  ['choice', 'I', 'I do not know', false],
  ['choice', 'positive', 'It praises the film.\nAnswer: Positive.', true],
  ['choice', 'positive', 'Not positive', false],
  ['choice', 'positive', 'positive\nnegative', false],
])('%s %j on %j is %s', async (type, expected, answer, right) => {
  expect(await holds({ type, expected }, answer)).toBe(right);
});

test.each(['equals', 'contains', 'regex'])('%s can ignore case', async (type) => {
  expect(await holds({ type, expected: 'Lima', ignoreCase: true }, 'LIMA')).toBe(true);
});

test.each([
  [42, '6 times 7 is 42.', true],
  [42, 'The answer is 42, found in 3 steps.', true],
  [42, 'Answer: 6 x 7 = 42', true],
  [42, '**Answer:**\n42', true],
  [42, 'Answer: 42 or 43', false],
  [42, '142', false],
  [42, '-42', false],
  [42, '42.5', false],
  [42, '42 kg of CO2', true],
  [42, 'pages 40-42', true],
  [-4, 'It is \u22124', true],
  [1234.5, 'That makes $1,234.50.', true],
  [-5, '-$5', true],
  [0.75, '\\boxed{\\frac{3}{4}}', true],
  [1500, '1.5e3', true],
  [7, 'The answer is 7 because 6 x 7 = 42', true],
  [42, 'The answer is 7 because 6 x 7 = 42', false],
  [42, 'So $\\boxed{42}$ for x = 6', true],
  [14, 'Answer: 2(3 + 4) = 14', true],
  [42, 'Answer: 42 (as 42 / 6 = 7)', true],
  [42, 'The answer is \\(42\\). That took 3 steps.', true],
  [-0.5, '\\boxed{\\frac{-1}{2}}', true],
  [1500, 'Answer: 1.5 \u00d7 10^3', true],
  [0.015, '\\boxed{1.5 \\times 10^{-2}}', true],
  [12000, '\\boxed{12\\,000}', true],
  [3, '\\boxed{3\\sqrt{2}}', false],
  [2, 'Answer: 2^10', false],
  [6.28, 'Answer: 2\u03c0 \u2248 6.28', true],
  [1024, 'The answer is 1024, or in short 2^10', true],
  [90, '\\boxed{90^\\circ}', true],
  [5, 'Answer: 5 m^2', true],
  [-5, 'It is \u20135', true],
  [42, '\u7b54\u6848\u662f42\u3002', true],
  [0, '', false],
])('number %d in %j is %s', async (expected, answer, right) => {
  expect(await holds({ type: 'number', expected }, answer)).toBe(right);
});

test('a tolerance includes its ends', async () => {
  const check = { type: 'number', expected: 1, tolerance: 0.1 };
  expect([await holds(check, '1.1'), await holds(check, '1.11')]).toEqual([true, false]);
});

const city = { type: 'object', required: ['city'], properties: { city: { type: 'string', pattern: '^L' } } };

test.each([
  [{}, 'null', true],
  [{}, 'Lima', false],
  [{ const: { a: 1, b: [2] } }, '{"b": [2], "a": 1.0}', true],
  [{ const: { a: 1 } }, '{"a": 1, "b": 2}', false],
  [city, 'Here:\n```json\n{"city": "Lima"}\n```', true],
  [city, '{"city": "Quito"}', false],
  [city, '{}', false],
])('json %j on %j is %s', async (schema, answer, right) => {
  expect(await holds({ type: 'json', schema }, answer)).toBe(right);
});
