import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { stringify } from 'yaml';

const main = resolve('dist/clients/cli/main.js');
/** All that a command inherits, so that no key or cluster of the developer's can reach a test. */
const inherited =
  /^(PATH|HOME|TMPDIR|LANG|CI|XDG_(CACHE_HOME|RUNTIME_DIR)|RETRIAL_DEBUG|AWS_EC2_METADATA_DISABLED|(HF_HUB|MAMBA|CONDA|SSL_CERT)_.*|NODE_EXTRA_CA_CERTS|(CURL|REQUESTS)_CA_BUNDLE)$/;

/**
 * A user's folder, with its own RETRIAL_HOME, and the built CLI to run in it.
 * A file's content is text, bytes, or a value to write as YAML or JSON. Text that starts with #! is executable.
 */
export async function project(files = {}, extraEnv = {}) {
  const dir = await mkdtemp(join(tmpdir(), 'retrial-test-'));
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
    RETRIAL_HOME: join(dir, '.retrial'),
    ...extraEnv,
  };
  const started = new Set<ReturnType<typeof cli>>();

  async function write(more) {
    for (const [name, content] of Object.entries(more)) {
      const isRaw = typeof content === 'string' || content instanceof Uint8Array;
      const text = isRaw ? content : name.endsWith('.json') ? JSON.stringify(content) : stringify(content);
      await mkdir(dirname(join(dir, name)), { recursive: true });
      await writeFile(join(dir, name), text, { mode: String(text).startsWith('#!') ? 0o755 : 0o644 });
    }
  }

  /** Awaited, it gives exitCode, stdout and stderr. Until then it is the process. The last argument may be execa's options. */
  function cli(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    const child = execa(process.execPath, [main, ...args.map(String)], {
      cwd: dir,
      extendEnv: false,
      reject: false,
      ...options,
      env: { ...env, ...options.env },
    });
    started.add(child);
    return child;
  }

  /** Runs a command with --json, whatever its exit code, so long as it prints JSON. */
  async function json(...args) {
    const { stdout, stderr, exitCode } = await cli(...args, '--json');
    if (!stdout) throw new Error(`retrial ${args.join(' ')} exited with ${exitCode}:\n${stderr}`);
    return JSON.parse(stdout);
  }

  await write(files);
  return {
    dir,
    env,
    write,
    cli,
    json,
    /** What `export --format jsonl` prints. */
    async rows(runId) {
      const { stdout, stderr, exitCode } = await cli('export', runId, '--format', 'jsonl');
      if (exitCode !== 0) throw new Error(stderr);
      return stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
    },
    /** An attempt's events, read in this process. */
    async trace(runId, caseId, variant?, attempt?) {
      const { trace } = await import('../../clients/sdk/trace.js');
      return (await trace(runId, { case: caseId, variant, attempt, env })).events;
    },
    async close() {
      for (const child of started) child.kill('SIGKILL');
      await Promise.all(started);
      await rm(dir, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
