import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../../../adapters/programs/servers.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import type { Sandbox, SandboxProvider, StartOptions } from '../../../adapters/sandbox/sandbox.js';
import { openServices, type Services } from '../../../adapters/services.js';
import type { SandboxSetting } from '../../../domain/suite/sandbox.js';
import { folders, nap, sh } from './scene.js';

const pollOptions = { timeout: 120_000, interval: 50 };
const slowPoll = { ...pollOptions, interval: 500 };

/** Where a local sandbox keeps its files, which only these tests may know. */
const rootOf = (sandbox): string => sandbox.folders.root;

export interface Subject {
  setting: SandboxSetting;
  options?: StartOptions;
  confines: boolean;
  /** For a sandbox whose files are elsewhere, and which has no mounts: the names of those that still exist. */
  remote?: { list(): Promise<string[]> };
  /** Variables that lead to the sandbox's programs, once they are ready. */
  prepare?(): Promise<Record<string, string>>;
}

/** What every sandbox must do. */
export function sandboxContract({ setting, options, confines, remote, prepare }: Subject): void {
  const folder = folders();
  const env = { ...process.env, RETRIAL_HOME: folder(), PROVIDER_KEY: 'made-up' };
  const base = folder({ 'a.txt': 'a\n', 'src/b.txt': 'b\n' });
  const opened: Sandbox[] = [];
  let services: Services;
  let provider: SandboxProvider;

  async function open(more: StartOptions = {}): Promise<Sandbox> {
    const sandbox = await provider.start({ base, ...options, ...more });
    opened.push(sandbox);
    return sandbox;
  }

  /** Runs a script in a process of its own, with `sandbox` open as a worker would have it. */
  function worker(script: string) {
    const preamble = `
      const { openServices } = await import(${JSON.stringify(resolve('dist/adapters/services.js'))});
      const { openSandboxProvider } = await import(${JSON.stringify(resolve('dist/adapters/sandbox/open-sandbox.js'))});
      const provider = await openSandboxProvider(${JSON.stringify(setting)}, await openServices(), { trusted: false });
      const sandbox = await provider.start(${JSON.stringify({ base, ...options })});`;
    const child = spawn(process.execPath, ['--input-type=module', '-e', preamble + script], {
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const said = once(child.stdout, 'data').then(([line]) => JSON.parse(String(line)));
    return { child, said, ended: once(child, 'exit') };
  }

  beforeAll(async () => {
    Object.assign(env, await prepare?.());
    services = await openServices(env);
    provider = await openSandboxProvider(setting, services, { trusted: false });
  });
  afterEach(async () => {
    await Promise.all(opened.splice(0).map((sandbox) => sandbox.stop()));
  });

  it('runs a command in the workspace, with its input, arguments and variables as given', async () => {
    const sandbox = await open();
    const awkward = `it's "$HOME" \`id\`\n\\é`;
    const exit = await sandbox.exec({
      argv: ['sh', '-c', 'pwd; cat a.txt /dev/stdin; printf %s "$1$X" > /dev/stderr; exit 3', 'sh', awkward],
      stdin: 'in',
      env: { X: awkward },
    });
    const stdout = `${sandbox.workdir}\na\nin`;
    expect(exit).toEqual({ code: 3, killed: false, stdout, stderr: awkward + awkward, cutBytes: 0 });
  });

  it('keeps files between commands, and from the base and other workspaces', async () => {
    const [one, other] = [await open(), await open()];
    await sh(one, 'echo x > a.txt; rm -r src; echo h > ~/h; echo t > $TMPDIR/t');
    expect((await sh(one, 'ls; cat a.txt ~/h $TMPDIR/t')).stdout).toBe('a.txt\nx\nh\nt\n');
    expect((await sh(other, 'cat a.txt src/b.txt ~/h $TMPDIR/t')).stdout).toBe('a\nb\n');
    expect(readFileSync(join(base, 'a.txt'), 'utf8')).toBe('a\n');
  });

  it("passes none of the worker's variables", async () => {
    const { stdout } = await sh(await open(), 'env');
    expect(stdout).toContain('PATH=');
    expect(stdout).not.toMatch(/PROVIDER_KEY|AWS_|RETRIAL_/);
  });

  it("reports a command's failures as its own, whatever they look like", async () => {
    const sandbox = await open();
    const code = async (...argv: string[]) => (await sandbox.exec({ argv })).code;
    expect(await code('no-such-program')).toBe(127);
    expect(await code('./a.txt')).toBe(126);
    expect(await code('echo', 'a\0b')).toBe(126);
    expect(await code('sh', '-c', 'echo "bwrap: no" >&2; exit 125')).toBe(125);
    expect(await code('sh', '-c', 'kill -9 $$')).toBe(137);
    expect(await code('sh', '-c', 'kill -9 0')).toBe(137);
    expect(await code('sh', '-c', 'kill -INT $$')).toBe(130);
    expect(await code('sh', '-c', 'trap "" TERM; kill 0')).toBe(0);
  });

  it('throws for its own failures', async () => {
    const sandbox = await open();
    await expect(sh(sandbox, 'true', { mounts: [{ source: '/no/such' }] })).rejects.toThrow('/no/such');
    const socket = join(base, 'a.txt');
    const forwards = [{ port: 99_999, socket }];
    await expect(sh(sandbox, 'true', { forwards })).rejects.toThrow('The sandbox did not start');
  });

  it('does not wait for a command to read its input', async () => {
    expect((await sh(await open(), 'true', { stdin: Buffer.alloc(2 ** 23) })).code).toBe(0);
  });

  it('a server started by one command answers the next, and may go on printing', async () => {
    const sandbox = await open();
    const port = await freePort();
    const server = `require('http').createServer((_, reply) => {
      for (const fd of [1, 2]) require('fs').writeSync(fd, 'log line');
      reply.end(String(process.pid));
    }).listen(${port}, '127.0.0.1', () => require('fs').writeFileSync('up', ''))`;
    const script = 'node -e "$SERVER" & until [ -e up ]; do sleep 0.05; done; echo $!';
    const pid = (await sh(sandbox, script, { env: { SERVER: server } })).stdout.trim();
    const client = `fetch('http://127.0.0.1:${port}').then((reply) => reply.text()).then(console.log)`;
    for (const _ of ['once', 'again']) {
      const answer = await sandbox.exec({ argv: ['node', '-e', client] });
      expect(answer).toMatchObject({ code: 0, stdout: `${pid}\n`, stderr: '' });
    }
    expect((await sh(sandbox, `kill ${pid} && while kill -0 ${pid}; do sleep 0.05; done`)).code).toBe(0);
  });

  it('orphans and hangs: a background process holds no command up, and ends with the sandbox', async () => {
    const { command, running } = nap();
    const sandbox = await open();
    const exit = await sh(sandbox, `${command} & ${confines ? `setsid ${command} &` : ''} echo ok`);
    expect(exit).toMatchObject({ code: 0, stdout: 'ok\n' });
    await expect.poll(running, pollOptions).toBe(confines ? 2 : 1);
    await sandbox.stop();
    await expect.poll(running, pollOptions).toBe(0);
  });

  it("orphans and hangs: a stopped command leaves its output, and takes its own processes but no other's", async () => {
    const [earlier, own] = [nap(), nap()];
    const sandbox = await open();
    await sh(sandbox, `${earlier.command} &`);
    const stop = new AbortController();
    const script = `echo begun; trap '' TERM; (${own.command} &); setsid ${own.command} & ${own.command} & wait`;
    const exit = sh(sandbox, script, { signal: stop.signal });
    await expect.poll(own.running, pollOptions).toBe(3);
    stop.abort();
    expect(await exit).toMatchObject({ code: null, killed: true, stdout: 'begun\n' });
    await expect.poll(own.running, pollOptions).toBe(0);
    expect(earlier.running()).toBe(1);
  });

  it('runs commands side by side', async () => {
    const sandbox = await open();
    const meet = (own, other) => sh(sandbox, `touch ${own}; until [ -e ${other} ]; do sleep 0.05; done`);
    expect(await Promise.all([meet('x', 'y'), meet('y', 'x')])).toMatchObject([{ code: 0 }, { code: 0 }]);
  });

  it('puts, lists and gets files, with no process left to change or read them', async () => {
    const { command, running } = nap();
    const sandbox = await open();
    await sh(sandbox, `rm -r src; mkdir src; echo n > src/new; ln -s /etc way; mkfifo pipe; ${command} &`);
    await expect.poll(running, pollOptions).toBe(1);
    expect((await sandbox.listChanges()).toSorted((a, b) => a.path.localeCompare(b.path))).toEqual([
      { path: 'src/b.txt', deleted: true, bytes: 0 },
      { path: 'src/new', deleted: false, bytes: 2 },
      { path: 'way', deleted: false, bytes: 4 },
    ]);
    await expect.poll(running, pollOptions).toBe(0);
    expect(await sandbox.getFiles(['a.txt', 'way', 'way/passwd', 'pipe', 'src', 'absent'])).toEqual([
      { path: 'a.txt', type: 'file', content: Buffer.from('a\n') },
      { path: 'way', type: 'link', content: Buffer.from('/etc') },
    ]);
    await expect(sandbox.getFiles(['../home'])).rejects.toThrow('not a path in the workspace');

    await sh(sandbox, `rm way; ${command} &`);
    await expect.poll(running, pollOptions).toBe(1);
    const tool = { path: 'pipe/tool', type: 'executable', content: Buffer.from('echo put') } as const;
    await sandbox.putFiles([tool], { remove: ['a.txt', 'src/new'] });
    await expect.poll(running, pollOptions).toBe(0);
    expect((await sh(sandbox, 'ls; pipe/tool')).stdout).toBe('pipe\nput\n');
  });

  it('orphans and hangs: a command can be stopped at any moment of its start', async () => {
    const { command, running } = nap();
    const sandbox = await open();
    for (const ms of [0, 5, 10, 20, 40, 80]) {
      expect((await sh(sandbox, command, { signal: AbortSignal.timeout(ms) })).killed).toBe(true);
    }
    await expect.poll(running, pollOptions).toBe(0);
  });

  it('orphans and hangs: a killed worker leaves no process, and the next one removes its workspace', async () => {
    const { command, running } = nap();
    const victim = worker(`
      await sandbox.exec({ argv: ['sh', '-c', '${confines ? 'setsid' : ''} ${command} &'] });
      console.log(JSON.stringify(${remote ? 'null' : 'sandbox.folders.root'}));
      await sandbox.exec({ argv: ['sh', '-c', '${command} & wait'] });`);
    const root = await victim.said;
    await expect.poll(running, pollOptions).toBe(2);
    victim.child.kill('SIGKILL');
    await victim.ended;
    await expect.poll(running, pollOptions).toBe(0);
    if (remote) return expect.poll(remote.list, slowPoll).toEqual([]);
    await worker('await sandbox.stop();').ended;
    expect(existsSync(root)).toBe(false);
  });

  it('goes on through a Ctrl-C, which the worker alone decides about', async () => {
    const { command, running } = nap();
    const { child, said } = worker(`
      const stop = new AbortController();
      process.on('SIGINT', () => setTimeout(() => stop.abort(), 300));
      const { killed } = await sandbox.exec({ argv: ['sh', '-c', '${command}'], signal: stop.signal });
      await sandbox.stop();
      console.log(JSON.stringify({ killed }));`);
    await expect.poll(running, pollOptions).toBe(1);
    process.kill(-(child.pid ?? Number.NaN), 'SIGINT');
    expect(await said).toEqual({ killed: true });
  });

  it('huge output: 600 MB leaves memory flat, and the cut is recorded', async () => {
    const { said, ended } = worker(`
      const before = process.resourceUsage().maxRSS;
      const script = 'printf first; head -c 600000000 /dev/zero; printf last';
      const exit = await sandbox.exec({ argv: ['sh', '-c', script], maxOutputBytes: 10 });
      console.log(JSON.stringify({ ...exit, grownKb: process.resourceUsage().maxRSS - before }));
      await sandbox.stop();`);
    const exit = await said;
    await ended;
    expect(exit).toMatchObject({
      code: 0,
      stdout: 'first\n[... 599999999 bytes cut ...]\n\0last',
      cutBytes: 599_999_999,
    });
    expect(exit.grownKb).toBeLessThan(200_000);
  });

  it.skipIf(remote)('shows mounts, and finds programs in their bin folders', async () => {
    const [tools, out] = [folder({ 'bin/hello': '#!/bin/sh\necho hello' }), folder()];
    await once(spawn('chmod', ['+x', join(tools, 'bin/hello')]), 'exit');
    const sandbox = await open({ mounts: [{ source: tools }] });
    await sh(sandbox, `hello > ${out}/said`, { mounts: [{ source: out, writable: true }] });
    expect(readFileSync(join(out, 'said'), 'utf8')).toBe('hello\n');
  });

  it('leads a forwarded port to its socket', async () => {
    const socket = join(folder(), 's');
    const server = createServer((request, response) => request.pipe(response)).listen(socket);
    onTestFinished(() => void server.close());
    const port = await freePort();
    const script = `fetch('http://127.0.0.1:${port}', { method: 'POST', body: 'echo'.repeat(1e6) }).then((r) => r.text()).then((text) => console.log(text.length))`;
    const exit = await (await open()).exec({ argv: ['node', '-e', script], forwards: [{ port, socket }] });
    expect(exit).toMatchObject({ code: 0, stdout: '4000000\n', stderr: '' });
  });

  it('removes everything on stop, even what was made unreadable', async () => {
    const sandbox = await open();
    await sh(sandbox, 'mkdir -p shut/in; chmod 0 shut/in shut .');
    await sandbox.stop();
    if (remote) await expect.poll(remote.list, slowPoll).toEqual([]);
    else expect(existsSync(rootOf(sandbox))).toBe(false);
  });

  if (!confines) return;

  it("runs without capabilities, and writes files that are the worker's own", async () => {
    const sandbox = await open();
    const { stdout } = await sh(sandbox, 'touch new; grep -E "CapEff|NoNewPrivs" /proc/self/status');
    expect(stdout).toMatch(/^CapEff:\s0+\nNoNewPrivs:\s1\n$/);
    if (!remote) expect(statSync(join(rootOf(sandbox), 'workspace/new')).uid).toBe(process.getuid?.());
  });

  it('shows no store, suite, project or other workspace', async () => {
    await services.store.put('answer', 'secret');
    const other = await open();
    const paths = [
      services.store.location,
      base,
      resolve('package.json'),
      ...(remote ? [] : [rootOf(other)]),
    ];
    const { stdout } = await sh(
      await open(),
      `for p in ${paths.join(' ')}; do test -e $p && echo $p; done; echo end`,
    );
    expect(stdout).toBe('end\n');
  });

  it.skipIf(remote)('hides the store inside a mount, which it cannot write to', async () => {
    await services.store.put('answer', 'secret');
    const parent = dirname(services.home);
    const script = `cat ${base}/a.txt ${services.store.location}/answer; touch ${parent}/new`;
    expect((await sh(await open(), script, { mounts: [{ source: parent }] })).stdout).toBe('a\n');
    expect(existsSync(join(parent, 'new'))).toBe(false);
  });

  it("cannot reach the worker's network", async () => {
    const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const argv = [
      'node',
      '-e',
      `fetch('${url}').then((r) => r.status, (e) => e.cause.code).then(console.log)`,
    ];
    const sandbox = await open();
    expect((await sandbox.exec({ argv })).stdout).toBe('ECONNREFUSED\n');
    expect((await fetch(url)).status).toBe(200);
  });

  it.skipIf(remote)('survives what a command leaves in the way of the next', async () => {
    const [tools, outside] = [folder({ tool: 'tool' }), folder()];
    const sandbox = await open();
    await sh(sandbox, `ln -s /oldroot${outside} /tmp/way; chmod 0 /tmp ~`);
    const mounts = [{ source: join(tools, 'tool'), target: '/tmp/way/tool' }];
    expect((await sh(sandbox, 'cat /tmp/way/tool', { mounts })).stdout).toBe('tool');
    expect(readdirSync(outside)).toEqual([]);
    await sh(sandbox, 'chmod 0 .');
    expect((await sh(sandbox, 'true')).killed).toBe(false);
  });

  it('no command can end the sandbox with signals, or forge an exit status', async () => {
    const sandbox = await open();
    // Each script first makes sure that it is in a sandbox, where -1 and /proc reach nothing else.
    const confined = (script) => `grep -q retrial/jobs/init.sh /proc/1/cmdline || exit 99; ${script}`;
    const forge = 'for fd in /proc/[0-9]*/fd/*; do [ -p $fd ] && echo 0 1<>$fd; done; exit 7';
    expect((await sh(sandbox, confined(forge))).code).toBe(7);
    await sh(sandbox, confined('for signal in INT TERM KILL; do kill -$signal 1; done; kill -9 -1'));
    const stop = new AbortController();
    const { command, running } = nap();
    const frozen = sh(sandbox, confined(`kill -STOP -1; ${command}`), { signal: stop.signal });
    await expect.poll(running, pollOptions).toBe(1);
    stop.abort();
    expect((await frozen).killed).toBe(true);
    expect(await sh(sandbox, 'echo well')).toMatchObject({ code: 0, stdout: 'well\n', stderr: '' });
  });

  it('a command that breaks the sandbox causes no fault: it is restarted, with its files', async () => {
    const sandbox = await open();
    expect((await sh(sandbox, 'echo kept > file; mv /run/retrial /run/moved || rm /bin/sh')).code).toBe(0);
    const exit = await sh(sandbox, 'cat file');
    expect(exit).toMatchObject({ code: 0, stdout: 'kept\n', stderr: expect.stringContaining('restarted') });
  });
}
