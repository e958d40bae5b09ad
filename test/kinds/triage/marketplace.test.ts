import { resolve } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { project } from '../../support/project.js';

const p = await project();
afterAll(() => p.close());

it('the bundled cards are 32, each with evidence that its sources show, and none passed by doing nothing', async () => {
  const { cases } = await p.json('validate', resolve('cases/marketplace'));
  expect(cases).toHaveLength(32);
  expect(cases.filter(({ problems, errors }) => problems.length + errors.length > 0)).toEqual([]);
});
