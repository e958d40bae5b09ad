import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { describe, expect, it, onTestFinished } from 'vitest';
import { accessOf } from '../../../clients/api/auth.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { cardOf, cards, eventually, gate, right } from './scene.js';

describe('settings that would let others in', () => {
  const token = { RETRIAL_API_TOKEN: ' made-up-token\n' };

  it.each([
    [{}, '0.0.0.0', 'Listening on 0.0.0.0 needs a token'],
    [{}, '', 'every address needs a token'],
    [{}, '127.0.0.1.example', 'needs a token'],
    [{ RETRIAL_API_TOKEN: '  ' }, '::', 'needs a token'],
    [{ RETRIAL_API_HOSTS: 'evals.example' }, '127.0.0.1', 'other host names needs a token'],
    [{ RETRIAL_API_READ_TOKEN: 'made-up' }, '127.0.0.1', 'read-only needs a token'],
    [{ ...token, RETRIAL_API_READ_TOKEN: 'made-up-token' }, '127.0.0.1', 'must differ'],
    [{ ...token, RETRIAL_API_HOSTS: '*' }, '127.0.0.1', 'not a host name'],
  ])('%j on "%s" is refused', (env, host, cause) => {
    expect(() => accessOf(env, host)).toThrow(cause);
  });

  it('takes a token and host names as people write them', () => {
    expect(
      accessOf({ ...token, RETRIAL_API_HOSTS: 'API:7700, https://Evals.example/,' }, '0.0.0.0'),
    ).toMatchObject({
      token: 'made-up-token',
      hosts: ['api', 'evals.example', '0.0.0.0'],
    });
  });
});

it('finishes a run after kill -9 of the server, and then stops cleanly on SIGTERM', async () => {
  const killed = gate();
  const model = await scriptedModel((request) =>
    cardOf(request) === 'c1' ? right : killed.opened.then(() => right),
  );
  const suite = {
    cases: 'cards.yaml',
    attempts: 1,
    concurrency: 1,
    models: { main: model.spec() },
    variants: [{ id: 'agent', model: 'main' }],
  };
  const p = await project(
    { 'cards.yaml': cards(2), 'suite.yaml': suite },
    { RETRIAL_HEARTBEAT_TIMEOUT: '10s' },
  );
  onTestFinished(() => p.close().then(model.close));
  const start = async () => {
    const child = p.cli('serve', '--port', 0);
    const [url] = await once(createInterface(child.stdout), 'line');
    return { child, url };
  };

  const first = await start();
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const headers = { 'content-type': 'application/json' };
  await fetch(`${first.url}/api/v1/runs`, {
    method: 'POST',
    headers,
    body: '{"id": "r", "suite": "suite.yaml"}',
  });
  await eventually(() => expect(model.requests).toHaveLength(2));
  first.child.kill('SIGKILL');
  await first.child;
  killed.open();

  const second = await start();
  const events = await (await fetch(`${second.url}/api/v1/runs/r/events`)).text();
  expect(events).toMatch(/"state":"finished".*"pass":2/);
  expect(model.requests.filter((request) => cardOf(request) === 'c1')).toHaveLength(1);
  second.child.kill('SIGTERM');
  expect((await second.child).exitCode).toBe(0);
});
