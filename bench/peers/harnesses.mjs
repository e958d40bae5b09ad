// The same job in each harness's own terms: its files, how to start it, and how to go on after a crash.
// With `oneCall`, an attempt is a question with no tools, asked through the harness's own provider.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const beside = (name) => readFileSync(new URL(name, import.meta.url), 'utf8');

function retrial({ ids, attempts, concurrency, baseUrl, oneCall }, { dir, id }) {
  const command = [process.execPath, resolve('dist/clients/cli/main.js')];
  const suite = {
    name: 'bench',
    cases: oneCall ? 'questions.json' : 'cards.json',
    attempts,
    concurrency,
    sources: { logs: { type: 'files', path: 'app.log' } },
    models: { main: { provider: 'openai-compatible', model: 'scripted', baseUrl } },
    variants: [{ id: 'agent', model: 'main' }],
  };
  return {
    files: {
      'suite.json': JSON.stringify(suite),
      'cards.json': JSON.stringify(ids.map((id) => ({ id, report: `[${id}]`, expected_verdict: 'unknown' }))),
      'questions.json': JSON.stringify(
        ids.map((id) => ({ id, prompt: `[${id}]`, expect: { contains: 'unknown' } })),
      ),
      'app.log': '2025-03-04T10:00:00Z INFO started\n',
    },
    env: { RETRIAL_HOME: join(dir, 'retrial') },
    run: [...command, 'run', 'suite.json', '--id', id],
    resume: [...command, 'resume', id],
  };
}

function promptfoo({ ids, attempts, concurrency, baseUrl, oneCall }, { program, dir, id, cache }) {
  const config = {
    prompts: ['[{{id}}]'],
    providers: [
      oneCall
        ? { id: 'openai:chat:scripted', config: { apiBaseUrl: baseUrl, apiKey: 'made-up' } }
        : { id: 'file://agent.mjs', config: { baseUrl, cache } },
    ],
    tests: ids.map((id) => ({
      vars: { id },
      assert: [{ type: 'contains', value: 'unknown' }],
    })),
  };
  const command = [program, 'eval', '--no-table', '--no-progress-bar', ...(oneCall ? ['--no-cache'] : [])];
  return {
    files: { 'promptfooconfig.json': JSON.stringify(config), 'agent.mjs': beside('promptfoo-agent.mjs') },
    env: {
      PROMPTFOO_CONFIG_DIR: join(dir, `promptfoo-${id}`),
      PROMPTFOO_DISABLE_TELEMETRY: '1',
      PROMPTFOO_DISABLE_UPDATE: '1',
      PROMPTFOO_DISABLE_SHARING: '1',
      PROMPTFOO_DISABLE_REMOTE_GENERATION: '1',
    },
    run: [...command, '--repeat', attempts, '--max-concurrency', concurrency],
    resume: [...command, '--resume'],
  };
}

function inspect({ ids, attempts, concurrency, baseUrl, oneCall }, { program, dir, id, cache }) {
  const command = [
    ...[program, 'eval-set', 'task.py', '--log-dir', `logs-${id}`, '--display', 'none'],
    ...['--epochs', attempts, '--max-connections', concurrency, '--max-samples', concurrency],
    ...['--model', 'openai-api/bench/scripted', '-T', `tools=${!oneCall}`],
    ...(cache ? ['--cache', '1D'] : []),
  ];
  return {
    files: { 'task.py': beside('inspect-task.py'), 'ids.json': JSON.stringify(ids) },
    env: { BENCH_BASE_URL: baseUrl, BENCH_API_KEY: 'made-up', INSPECT_CACHE_DIR: join(dir, `inspect-${id}`) },
    run: command,
    resume: command,
  };
}

export const harnesses = { retrial, promptfoo, inspect };
