import { createHash, createHmac } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { EventStreamCodec } from '@smithy/eventstream-codec';
import { afterAll, describe, expect, test } from 'vitest';
import { addressOf } from '../../../domain/gateway/address.js';
import { attempt } from '../../activities/agents/attempt.js';
import { nodeAgent } from '../../activities/agents/node-agent.js';
import { lacksPrograms } from '../../support/programs.js';
import { anthropic } from '../../support/scripted-model/anthropic.js';
import { chat } from '../../support/scripted-model/chat.js';
import { gemini } from '../../support/scripted-model/gemini.js';
import { responses } from '../../support/scripted-model/responses.js';

process.env.METADATA_SERVER_DETECTION = 'none';

const key = 'made-up-cloud-key-0123456789';
const aws = { id: 'MADEUPKEYID', secret: 'made-up-secret-0123456789', session: 'made-up-session-0123456789' };
const googleToken = 'made-up-access-token-0123456789';
const answer = {
  id: '1',
  model: 'm',
  text: 'Done',
  toolCalls: [],
  tokens: { input: 1000, output: 10, cacheRead: 0 },
};

/** Signature Version 4, worked out as AWS documents it. */
function isSigned({ url, headers }, body) {
  const [, scope, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=MADEUPKEYID\/(\d{8}\/eu-west-1\/bedrock\/aws4_request), SignedHeaders=(.+), Signature=(.+)$/.exec(
      headers.authorization,
    ) ?? [];
  if (!scope || headers['x-amz-security-token'] !== aws.session) return false;
  const sha = (data) => createHash('sha256').update(data).digest('hex');
  const hmac = (secret, data) => createHmac('sha256', secret).update(data).digest();
  const path = url.split('/').map(encodeURIComponent).join('/');
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = ['POST', path, '', signed.join(''), names, sha(body)].join('\n');
  const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha(canonical)].join('\n');
  return hmac(scope.split('/').reduce(hmac, `AWS4${aws.secret}`), toSign).toString('hex') === signature;
}

const hasHeader = (name, value) => (request) =>
  request.headers[name] === value && !JSON.stringify(request.headers).match(/stand-in|retrial-/);

const converse = {
  whole: () => ({
    output: { message: { role: 'assistant', content: [{ text: 'Done' }] } },
    stopReason: 'end_turn',
    usage: { inputTokens: 1000, outputTokens: 10, totalTokens: 1010 },
  }),
};

const codec = new EventStreamCodec((bytes) => Buffer.from(bytes).toString(), Buffer.from);
const frameOf = (event) =>
  codec.encode({
    headers: { ':event-type': { type: 'string', value: 'chunk' } },
    body: Buffer.from(JSON.stringify({ bytes: btoa(event.split('data: ')[1]) })),
  });

let expected;
const server = createServer(async (request, response) => {
  const written = await text(request);
  const send = (status, body) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  if (request.url === '/token') {
    const isOurs = new URLSearchParams(written).get('subject_token') === key;
    return send(isOurs ? 200 : 400, { access_token: googleToken, token_type: 'Bearer', expires_in: 3600 });
  }
  const { path, allows, format } = expected;
  if (request.url !== path) return send(404, { message: `Nothing at ${request.url}` });
  if (!allows(request, written)) return send(403, { message: `Refused: ${request.headers.authorization}` });
  expected.got = JSON.parse(written);
  if (path.endsWith('response-stream')) {
    const frames = Buffer.concat(format.stream(answer, {}).map(frameOf));
    response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
    return response.write(frames.subarray(0, 7), () => response.end(frames.subarray(7)));
  }
  if (!/stream/.test(path)) return send(200, format.whole(answer, expected.got));
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(format.stream(answer, {}).join(''));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const baseUrl = `http://127.0.0.1:${server.address().port}`;

const folder = await mkdtemp(join(tmpdir(), 'retrial-clouds-'));
const file = async (name, content) => writeFile(join(folder, name), content).then(() => join(folder, name));
afterAll(() => Promise.all([server.close().closeAllConnections(), rm(folder, { recursive: true })]));

/** Workload identity federation: the one kind of Google login whose file names its own token service. */
const googleLogin = async (name, token) => ({
  GOOGLE_CLOUD_PROJECT: 'evals',
  GOOGLE_APPLICATION_CREDENTIALS: await file(
    `${name}.json`,
    JSON.stringify({
      type: 'external_account',
      audience: 'made-up',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${baseUrl}/token`,
      credential_source: { file: await file(name, token) },
    }),
  ),
});

const azure = {
  model: { provider: 'azure', model: 'gpt-4o', deployment: 'team' },
  env: { AZURE_OPENAI_ENDPOINT: `${baseUrl}/`, AZURE_OPENAI_API_KEY: key },
  allows: hasHeader('api-key', key),
  body: { model: 'team' },
};
const claudeId = 'eu.anthropic.claude-sonnet-4-5-20250929-v1:0';
const bedrock = {
  model: { provider: 'bedrock', model: claudeId, region: 'eu-west-1', baseUrl },
  env: { AWS_ACCESS_KEY_ID: aws.id, AWS_SECRET_ACCESS_KEY: aws.secret, AWS_SESSION_TOKEN: aws.session },
  allows: isSigned,
  path: `/model/${encodeURIComponent(claudeId)}/converse`,
  format: converse,
};
const profile = `[evals]\naws_access_key_id=${aws.id}\naws_secret_access_key=${aws.secret}\naws_session_token=${aws.session}`;
const awsProfile = {
  AWS_PROFILE: 'evals',
  AWS_SHARED_CREDENTIALS_FILE: await file('credentials', profile),
  AWS_CONFIG_FILE: await file('config', ''),
};
const vertex = {
  model: { provider: 'vertex', model: 'gemini-2.5-pro', region: 'us-east5', baseUrl },
  env: await googleLogin('right', key),
  allows: hasHeader('authorization', `Bearer ${googleToken}`),
  path: '/v1beta1/projects/evals/locations/us-east5/publishers/google/models/gemini-2.5-pro:generateContent',
  format: gemini,
};
const claudeAtVertex = {
  ...vertex,
  model: { ...vertex.model, model: 'claude-sonnet-4-5@20250929' },
  path: '/v1/projects/evals/locations/us-east5/publishers/anthropic/models/claude-sonnet-4-5@20250929:rawPredict',
  format: anthropic,
  body: { anthropic_version: 'vertex-2023-10-16' },
};
const behindProxy = {
  model: {
    provider: 'openai-compatible',
    model: 'm',
    baseUrl,
    price: { input: 1, output: 1 },
    headers: { Authorization: `Basic \${PASS}` },
  },
  env: { PASS: key },
  allows: hasHeader('authorization', `Basic ${key}`),
  path: '/chat/completions',
  format: chat,
};

const asks = (path, body = '{}') =>
  nodeAgent(
    `process.stdout.write(await (await ask({ ...hello, ...${body} }, '${path}', { 'anthropic-beta': 'a,b' })).text())`,
  );

const tryIt = (cloud) => {
  expected = { ...cloud };
  return attempt(cloud.agent ?? 'loop', { model: cloud.model, env: cloud.env });
};

describe.skipIf(lacksPrograms('bwrap'))('a model at a cloud', () => {
  test.each(
    Object.entries({
      Azure: { ...azure, path: '/openai/v1/responses', format: responses },
      'Azure, with a dated API and an Entra token': {
        model: { ...azure.model, baseUrl, apiVersion: '2024-10-21' },
        env: { AZURE_OPENAI_AD_TOKEN: key },
        allows: hasHeader('authorization', `Bearer ${key}`),
        path: '/openai/deployments/team/chat/completions?api-version=2024-10-21',
        format: chat,
      },
      'Azure, through the gateway': {
        ...azure,
        agent: asks('/v1/chat/completions'),
        path: '/openai/v1/chat/completions',
        format: chat,
      },
      Bedrock: { ...bedrock, body: { messages: [{ content: [{}, { cachePoint: { type: 'default' } }] }] } },
      'Bedrock, with a profile': {
        ...bedrock,
        env: awsProfile,
      },
      'Bedrock, with an API key': {
        ...bedrock,
        env: { AWS_BEARER_TOKEN_BEDROCK: key },
        allows: hasHeader('authorization', `Bearer ${key}`),
      },
      'Bedrock, streamed through the gateway': {
        ...bedrock,
        agent: asks('/v1/messages?beta=true', '{ stream: true }'),
        path: bedrock.path.replace('converse', 'invoke-with-response-stream'),
        format: anthropic,
        body: { anthropic_version: 'bedrock-2023-05-31', anthropic_beta: ['a', 'b'] },
      },
      Vertex: vertex,
      'Vertex, in express mode': {
        ...vertex,
        env: { GOOGLE_VERTEX_API_KEY: key },
        allows: hasHeader('x-goog-api-key', key),
        path: vertex.path.replace('/projects/evals/locations/us-east5', ''),
      },
      'Vertex, streamed through the gateway': {
        ...vertex,
        agent: asks('/v1beta/models/any:streamGenerateContent?alt=sse', '{ contents: [{ parts: [] }] }'),
        path: vertex.path.replace('generateContent', 'streamGenerateContent?alt=sse'),
      },
      'Claude at Vertex': claudeAtVertex,
      'Claude at Vertex, streamed through the gateway': {
        ...claudeAtVertex,
        agent: asks('/v1/messages?beta=true', '{ stream: true }'),
        path: claudeAtVertex.path.replace('rawPredict', 'streamRawPredict'),
      },
      "a company's proxy, with a header": behindProxy,
      "a company's proxy, through the gateway": { ...behindProxy, agent: asks('/v1/chat/completions') },
    }),
  )('%s: is reached with its credentials, and priced', async (_, cloud) => {
    const { fault, events, answer: said } = await tryIt(cloud);
    expect(fault).toBeUndefined();
    expect(said).toContain('Do');
    expect(expected.got).toMatchObject(cloud.body ?? {});
    expect(events('model_call')).toMatchObject([{ text: 'Done', tokens: { input: 1000, output: 10 } }]);
    expect(events('model_call')[0].usd).toBeGreaterThan(0);
  });

  test.each([
    [
      'a wrong AWS secret',
      { ...bedrock, env: { ...bedrock.env, AWS_SECRET_ACCESS_KEY: 'wrong' } },
      /AWS login/,
    ],
    ['a refused Google token', { ...vertex, allows: () => false }, /Bearer \[redacted\].*Google login/s],
    ['a refused header', { ...behindProxy, allows: () => false }, /Basic \[redacted\].*key in PASS/s],
    ["a header's unset variable", { ...behindProxy, env: {} }, /PASS is not set/],
  ])('%s stops the run, and is not quoted', async (_, cloud, message) => {
    expect((await tryIt(cloud)).fault).toMatchObject({
      kind: 'credentials',
      message: expect.stringMatching(message),
    });
  });

  test('a Google login that gets no token stops the run', async () => {
    const { fault } = await tryIt({ ...vertex, env: await googleLogin('wrong', 'wrong') });
    expect(fault).toMatchObject({
      kind: 'credentials',
      message: expect.stringContaining('could not be used'),
    });
  });
});

test.each([
  ['azure', { AZURE_RESOURCE_NAME: 'acme' }, 'acme.openai.azure.com'],
  ['bedrock', { AWS_REGION: 'us-west-2' }, 'bedrock-runtime.us-west-2.amazonaws.com'],
  ['vertex', {}, 'aiplatform.googleapis.com'],
  ['vertex', { GOOGLE_CLOUD_LOCATION: 'us-east5' }, 'us-east5-aiplatform.googleapis.com'],
])('%s with %o is at %s', (provider, env, host) => {
  const { url } = addressOf({ provider, model: 'm' }, env, { path: '/messages', body: {} });
  expect(new URL(url).origin).toBe(`https://${host}`);
});
