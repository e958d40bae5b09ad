import { once } from 'node:events';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bug, edit, file, search } from '../../activities/agents/zero-retries.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { using } from '../../support/using.js';

const found = (...results) => JSON.stringify({ results });
const replies = {
  good: (response) => response.end(found({ path: `./${file}`, startLine: 9, endLine: 9, text: 'the fix' })),
  empty: (response) => response.end(found()),
  down: (response) => response.writeHead(503).end('Back soon'),
  page: (response) => response.end('<html>Sign in</html>'),
  stale: (response) => response.end(found({ path: '../zero-retries/fix.diff' })),
  silent: () => undefined,
};

describe.skipIf(lacksPrograms('temporal', 'bwrap'))("a variant's own retriever", () => {
  test('stands behind search_code with no index, and its faults are errors', async () => {
    const asked = [];
    const server = createServer(async (request, response) => {
      const name = request.url.split('/')[1];
      asked.push({ name, url: request.url, token: request.headers.authorization, body: await json(request) });
      replies[name](response);
    });
    onTestFinished(() => server.close().closeAllConnections());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const model = await using(
      scriptedModel(({ turn, messages }) => {
        if (turn === 0) return { toolCalls: [{ name: 'search_code', input: search }] };
        const isFound = turn === 1 && messages.at(-1).text.includes(edit.old);
        return isFound ? { toolCalls: [{ name: 'edit_file', input: edit }] } : { text: 'Done' };
      }),
    );
    const variants = Object.keys(replies).map((id) => ({
      id,
      model: 'main',
      access: 'rag',
      search: {
        url: `http://127.0.0.1:${server.address().port}/${id}/?v=2`,
        apiKeyEnv: 'SEARCH_KEY',
        ...(id === 'silent' && { timeout: '6s' }),
      },
      // Its three waits outlast its time, which must not turn the outage into a fail.
      ...(id === 'silent' && { budget: { time: '8s' } }),
    }));
    const suite = { cases: bug, concurrency: 6, models: { main: model.spec() }, variants };
    const p = await using(project({ 'suite.yaml': suite }, { SEARCH_KEY: 'made-up-token' }));
    await p.cli('run', 'suite.yaml', '--id', 'r');
    const rows = Object.fromEntries((await p.rows('r')).map((row) => [row.variant, row]));

    const error = (words) => ({ outcome: 'error', reason: expect.stringContaining(words) });
    expect(rows).toMatchObject({
      good: { outcome: 'pass' },
      empty: { outcome: 'fail' },
      down: error('answered 503: Back soon'),
      page: error('<html>Sign in</html>'),
      stale: error('which is not a file of the repository'),
      silent: error('did not answer within 6s'),
    });
    expect(asked.find(({ name }) => name === 'good')).toEqual({
      name: 'good',
      url: '/good/?v=2',
      token: 'Bearer made-up-token',
      body: { ...search, repository: join(dirname(bug), 'conveyor'), commit: null, limit: 8 },
    });
    expect(
      (await p.trace('r', 'zero-retries', 'good')).find(({ type }) => type === 'tool_result'),
    ).toMatchObject({
      output: `${file}:9-9\n9\t  const retries = body.retries || DEFAULT_RETRIES;`,
      seen: [{ path: file, how: 'surfaced', lines: [9, 9] }],
    });
    expect(await p.json('index', 'list')).toEqual([]);
  });
});
