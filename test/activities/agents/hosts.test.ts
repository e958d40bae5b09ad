import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hostPattern, ruleFor } from '../../../domain/gateway/hosts.js';
import { lacksPrograms } from '../../support/programs.js';
import { attempt } from './attempt.js';
import { nodeAgent } from './node-agent.js';

/** Answers with what it was asked, as a site and as a proxy. */
async function echoServer() {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push(url);
    response.end(`${headers.host} ${url}`);
  }).on('connect', ({ url }, socket) => {
    asked.push(url);
    socket.end(`HTTP/1.1 200 OK\r\n\r\ntunnel to ${url}`);
  });
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { asked, address: `127.0.0.1:${server.address().port}` };
}

const client = `
  const { request } = await import('node:http');
  const { text } = await import('node:stream/consumers');
  const get = (path) => new Promise((done) =>
    request(env.HTTP_PROXY, { path, headers: { host: 'elsewhere.test' } }, async (reply) =>
      done(reply.statusCode + ' ' + await text(reply))).end());
  const tunnel = (path) => new Promise((done) =>
    request(env.https_proxy, { method: 'CONNECT', path }).on('connect', async ({ statusCode }, socket, head) => {
      if (statusCode !== 200) return done(statusCode), socket.destroy();
      if (path.startsWith('127')) socket.write('GET /inside HTTP/1.0\\r\\nhost: tunnelled\\r\\n\\r\\n');
      done((head + await text(socket)).split('\\r\\n').at(-1));
    }).end());
  const direct = (url) => fetch(url).then((reply) => reply.text(), (error) => error.cause.code);`;

describe.skipIf(lacksPrograms('bwrap'))('a command with hosts', () => {
  test('reaches those and its gateway, and nothing else', async () => {
    const [listed, other] = [await echoServer(), await echoServer()];
    const agent = nodeAgent(`${client}
      say([
        await get('http://${listed.address}/page?q=1'), await tunnel('${listed.address}'), await direct('http://${listed.address}/d'),
        await get('http://${other.address}/'), await tunnel('${other.address}'), await direct('http://${other.address}/'),
        (await ask()).status,
      ]);`);
    const { said, notes } = await attempt(
      { ...agent, hosts: [listed.address] },
      { script: () => ({ text: 'Hi' }) },
    );
    expect(said()).toEqual([
      `200 ${listed.address} /page?q=1`,
      'tunnelled /inside',
      `${listed.address} /d`,
      `403 ${other.address} is not among the hosts that may be reached: ${listed.address}\n`,
      403,
      'ECONNREFUSED',
      200,
    ]);
    expect(other.asked).toEqual([]);
    expect(notes).toEqual([
      `The agent reached ${listed.address}.`,
      `The agent was kept from ${other.address}, which is not among its hosts.`,
    ]);
  });

  test("goes on through the worker's own proxy", async () => {
    const proxy = await echoServer();
    const agent = nodeAgent(`${client}
      say([await get('http://a.docs.test/x'), await tunnel('a.docs.test:443'), await tunnel('a.docs.test:22')]);`);
    const options = { script: () => ({}), env: { HTTP_PROXY: proxy.address } };
    const { said } = await attempt({ ...agent, hosts: ['*.docs.test'] }, options);
    expect(said()).toEqual(['200 a.docs.test http://a.docs.test/x', 'tunnel to a.docs.test:443', 403]);
  });
});

test.each([
  ['PyPI.test', 'pypi.test', 443, true],
  ['pypi.test', 'pypi.test.', 80, true],
  ['pypi.test', 'pypi.test', 22, false],
  ['pypi.test', 'files.pypi.test', 443, false],
  ['pypi.test:8443', 'pypi.test', 443, false],
  ['*.pypi.test', 'a.b.pypi.test', 443, true],
  ['*.pypi.test', 'pypi.test', 443, false],
  ['*.pypi.test', 'notpypi.test', 443, false],
  ['bücher.test', 'xn--bcher-kva.test', 443, true],
])('%s allows %s:%d: %s', (pattern, name, port, isAllowed) => {
  expect(ruleFor({ name, port }, [pattern]) !== undefined).toBe(isAllowed);
});

test.each(['*', 'a.test/path', 'http://a.test', 'a.test:0', 'a.test:70000', 'a.test, b.test', 'localhost'])(
  '%s is no host',
  (text) => expect(hostPattern.safeParse(text).success).toBe(false),
);
