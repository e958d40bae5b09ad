import { expect, it } from 'vitest';
import { gradeHarbor, parseRewards } from '../../../../kinds/task/run/harbor/rewards.js';

it.each([
  ['reward.txt', ' 0.5\r\n', { reward: 0.5 }],
  ['reward.txt', '-1e0', { reward: -1 }],
  ['reward.json', '{"a": 1, "b": false}', { a: 1, b: 0 }],
])('reads %s that holds %j', (name, text, rewards) => {
  expect(parseRewards(name, text)).toEqual(rewards);
});

it.each([
  ...['', '\n', 'nan', 'inf', '1e999', '0x1', '1\n1', 'pass'].map((text) => ['reward.txt', text]),
  ...['', '{}', '1', '[1]', '{"a": NaN}', '{"a": 1e999}', '{"a": "1"}', '{"a": null}'].map((text) => [
    'reward.json',
    text,
  ]),
])('takes no reward from %s that holds %j', (name, text) => {
  expect(parseRewards(name, text)).toMatch(/^an empty|does not hold/);
});

it.each([
  ['mean', [{ reward: 1, speed: 0 }], 'pass', { reward: 1, speed: 0 }],
  ['mean', [{ reward: 0.99, speed: 1 }], 'fail', { reward: 0.99, speed: 1 }],
  ['mean', [{ a: 1, b: 2 }], 'pass', { a: 1, b: 2 }],
  ['mean', [{ a: 1 }, { a: 1, b: 1 }], 'fail', { a: 1, b: 0.5 }],
  ['final', [{ reward: 0 }, { reward: 1 }], 'pass', { reward: 1 }],
])('grades by the %s of %j', (strategy, each, outcome, scores) => {
  const steps = each.map((rewards) => ({ rewards }));
  expect(gradeHarbor({ strategy, steps }, steps)).toMatchObject({ outcome, scores });
});
