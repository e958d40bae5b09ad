// The same job in each harness's own terms: its files, how to start it, and how to go on after a crash.
// A job with no `baseUrl` is empty: its attempts call no model.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const beside = (name) => readFileSync(new URL(name, import.meta.url), 'utf8');

function retrial({ ids, attempts, concurrency, baseUrl }, { dir, id }) {
  const command = [process.execPath, resolve('dist/clients/cli/main.js')];
  const suite = {
    name: 'bench',
    cases: 'cards.json',
    attempts,
    concurrency,
    sources: { logs: { type: 'files', path: 'app.log' } },
    models: baseUrl && { main: { provider: 'openai-compatible', model: 'scripted', baseUrl } },
    variants: [baseUrl ? { id: 'agent', model: 'main' } : { id: 'floor', agent: 'noop' }],
  };
  return {
    files: {
      'suite.json': JSON.stringify(suite),
      'cards.json': JSON.stringify(ids.map((id) => ({ id, report: `[${id}]`, expected_verdict: 'unknown' }))),
      'app.log': '2025-03-04T10:00:00Z INFO started\n',
    },
    env: { RETRIAL_HOME: join(dir, 'retrial') },
    run: [...command, 'run', 'suite.json', '--id', id],
    resume: [...command, 'resume', id],
  };
}

function promptfoo({ ids, attempts, concurrency, baseUrl }, { program, dir, id, cache }) {
  const config = {
    prompts: ['[{{id}}]'],
    providers: [baseUrl ? { id: 'file://agent.mjs', config: { baseUrl, cache } } : 'echo'],
    tests: ids.map((id) => ({
      vars: { id },
      assert: [{ type: 'contains', value: baseUrl ? 'unknown' : id }],
    })),
  };
  const command = [program, 'eval', '--no-table', '--no-progress-bar'];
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

function inspect({ ids, attempts, concurrency, baseUrl }, { program, dir, id, cache }) {
  const command = [
    ...[program, 'eval-set', 'task.py', '--log-dir', `logs-${id}`, '--display', 'none'],
    ...['--epochs', attempts, '--max-connections', concurrency, '--max-samples', concurrency],
    ...['--model', baseUrl ? 'openai-api/bench/scripted' : 'mockllm/model', '-T', `empty=${!baseUrl}`],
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
