import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../../../adapters/programs/servers.js';
import { openSandbox } from '../../../adapters/sandbox/open-sandbox.js';
import type { Sandbox, Workspace, WorkspaceOptions } from '../../../adapters/sandbox/sandbox.js';
import { openServices, type Services } from '../../../adapters/services.js';
import type { SandboxSetting } from '../../../domain/suite/sandbox.js';
import { folders, nap, sh } from './scene.js';

const patiently = { timeout: 120_000, interval: 50 };

export interface Subject {
  setting: SandboxSetting;
  options?: WorkspaceOptions;
  confines: boolean;
  /** Variables that lead to the sandbox's programs, once they are ready. */
  prepare?(): Promise<Record<string, string>>;
}

/** What every sandbox must do. */
export function sandboxContract({ setting, options, confines, prepare }: Subject): void {
  const folder = folders();
  const env = { ...process.env, RETRIAL_HOME: folder(), PROVIDER_KEY: 'made-up' };
  const base = folder({ 'a.txt': 'a\n', 'src/b.txt': 'b\n' });
  const opened: Workspace[] = [];
  let services: Services;
  let sandbox: Sandbox;

  async function open(more: WorkspaceOptions = {}): Promise<Workspace> {
    const workspace = await sandbox.open({ base, ...options, ...more });
    opened.push(workspace);
    return workspace;
  }

  /** Runs a script in a process of its own, with `workspace` open as a worker would have it. */
  function worker(script: string) {
    const preamble = `
      const { openServices } = await import(${JSON.stringify(resolve('dist/adapters/services.js'))});
      const { openSandbox } = await import(${JSON.stringify(resolve('dist/adapters/sandbox/open-sandbox.js'))});
      const sandbox = await openSandbox(${JSON.stringify(setting)}, await openServices(), { trusted: false });
      const workspace = await sandbox.open(${JSON.stringify({ base, ...options })});`;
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
    sandbox = await openSandbox(setting, services, { trusted: false });
  });
  afterEach(async () => {
    await Promise.all(opened.splice(0).map((workspace) => workspace.close()));
  });

  it('runs a command in the workspace, with its input, arguments and variables as given', async () => {
    const workspace = await open();
    const awkward = `it's "$HOME" \`id\`\n\\é`;
    const exit = await workspace.exec({
      argv: ['sh', '-c', 'pwd; cat a.txt /dev/stdin; printf %s "$1$X" > /dev/stderr; exit 3', 'sh', awkward],
      stdin: 'in',
      env: { X: awkward },
    });
    const stdout = `${workspace.path}\na\nin`;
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
    const workspace = await open();
    const code = async (...argv: string[]) => (await workspace.exec({ argv })).code;
    expect(await code('no-such-program')).toBe(127);
    expect(await code('./a.txt')).toBe(126);
    expect(await code('echo', 'a\0b')).toBe(126);
    expect(await code('sh', '-c', 'echo "bwrap: no" >&2; exit 125')).toBe(125);
    expect(await code('sh', '-c', 'kill -9 $$')).toBe(137);
    expect(await code('sh', '-c', 'kill -9 0')).toBe(137);
    expect(await code('sh', '-c', 'kill -INT $$')).toBe(130);
  });

  it('throws for its own failures', async () => {
    const workspace = await open();
    await expect(sh(workspace, 'true', { mounts: [{ source: '/no/such' }] })).rejects.toThrow('/no/such');
    const socket = join(base, 'a.txt');
    const forwards = [{ port: 99_999, socket }];
    await expect(sh(workspace, 'true', { forwards })).rejects.toThrow('The sandbox did not start');
  });

  it('does not wait for a command to read its input', async () => {
    expect((await sh(await open(), 'true', { stdin: Buffer.alloc(2 ** 23) })).code).toBe(0);
  });

  it('orphans and hangs: a background process neither holds a command up nor outlives it', async () => {
    const { command, running } = nap();
    const exit = await sh(await open(), `${command} & ${confines ? `setsid ${command} &` : ''} echo ok`);
    expect(exit).toMatchObject({ code: 0, stdout: 'ok\n' });
    await expect.poll(running, patiently).toBe(0);
  });

  it('orphans and hangs: a stopped command leaves its output and no process', async () => {
    const { command, running } = nap();
    const stop = new AbortController();
    // In a sandbox the command first kills all that it can, the launcher's watch included.
    const sabotage = 'grep -q launcher.sh /proc/1/cmdline && kill -9 -1';
    const script = `echo begun; trap '' TERM; ${confines ? `${sabotage};` : ''} ${command} & wait`;
    const exit = sh(await open(), script, { signal: stop.signal });
    await expect.poll(running, patiently).toBe(1);
    stop.abort();
    expect(await exit).toMatchObject({ code: null, killed: true, stdout: 'begun\n' });
    await expect.poll(running, patiently).toBe(0);
  });

  it('orphans and hangs: a command can be stopped at any moment of its start', async () => {
    const { command, running } = nap();
    const workspace = await open();
    for (const ms of [0, 5, 10, 20, 40, 80]) {
      expect((await sh(workspace, command, { signal: AbortSignal.timeout(ms) })).killed).toBe(true);
    }
    await expect.poll(running, patiently).toBe(0);
  });

  it('orphans and hangs: a killed worker leaves no process, and the next one removes its workspace', async () => {
    const { command, running } = nap();
    const victim = worker(`
      console.log(JSON.stringify(workspace.view.written));
      await workspace.exec({ argv: ['sh', '-c', '${command} & wait'] });`);
    const root = dirname(await victim.said);
    await expect.poll(running, patiently).toBe(1);
    victim.child.kill('SIGKILL');
    await victim.ended;
    await expect.poll(running, patiently).toBe(0);
    await worker('await workspace.close();').ended;
    expect(existsSync(root)).toBe(false);
  });

  it('goes on through a Ctrl-C, which the worker alone decides about', async () => {
    const { command, running } = nap();
    const { child, said } = worker(`
      const stop = new AbortController();
      process.on('SIGINT', () => setTimeout(() => stop.abort(), 300));
      const { killed } = await workspace.exec({ argv: ['sh', '-c', '${command}'], signal: stop.signal });
      await workspace.close();
      console.log(JSON.stringify({ killed }));`);
    await expect.poll(running, patiently).toBe(1);
    process.kill(-(child.pid ?? Number.NaN), 'SIGINT');
    expect(await said).toEqual({ killed: true });
  });

  it('huge output: 600 MB leaves memory flat, and the cut is recorded', async () => {
    const { said, ended } = worker(`
      const before = process.resourceUsage().maxRSS;
      const script = 'printf first; head -c 600000000 /dev/zero; printf last';
      const exit = await workspace.exec({ argv: ['sh', '-c', script], maxOutputBytes: 10 });
      console.log(JSON.stringify({ ...exit, grownKb: process.resourceUsage().maxRSS - before }));
      await workspace.close();`);
    const exit = await said;
    await ended;
    expect(exit).toMatchObject({
      code: 0,
      stdout: 'first\n[... 599999999 bytes cut ...]\n\0last',
      cutBytes: 599_999_999,
    });
    expect(exit.grownKb).toBeLessThan(200_000);
  });

  it('shows mounts, and finds programs in their bin folders', async () => {
    const [tools, out] = [folder({ 'bin/hello': '#!/bin/sh\necho hello' }), folder()];
    await once(spawn('chmod', ['+x', join(tools, 'bin/hello')]), 'exit');
    const workspace = await open({ mounts: [{ source: tools }] });
    await sh(workspace, `hello > ${out}/said`, { mounts: [{ source: out, writable: true }] });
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

  it('removes everything on close, even what was made unreadable', async () => {
    const workspace = await open();
    await sh(workspace, 'mkdir -p shut/in; chmod 0 shut/in shut .');
    await workspace.close();
    expect(existsSync(dirname(workspace.view.written))).toBe(false);
  });

  if (!confines) return;

  it("runs without capabilities, and writes files that are the worker's own", async () => {
    const workspace = await open();
    const { stdout } = await sh(workspace, 'touch new; grep -E "CapEff|NoNewPrivs" /proc/self/status');
    expect(stdout).toMatch(/^CapEff:\s0+\nNoNewPrivs:\s1\n$/);
    expect(statSync(join(workspace.view.written, 'new')).uid).toBe(process.getuid?.());
  });

  it('shows no store, suite, project or other workspace', async () => {
    await services.store.put('answer', 'secret');
    const other = await open();
    const paths = [services.store.location, base, resolve('package.json'), other.view.written];
    const { stdout } = await sh(
      await open(),
      `for p in ${paths.join(' ')}; do test -e $p && echo $p; done; echo end`,
    );
    expect(stdout).toBe('end\n');
  });

  it('hides the store inside a mount, which it cannot write to', async () => {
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
    const workspace = await open();
    expect((await workspace.exec({ argv })).stdout).toBe('ECONNREFUSED\n');
    expect((await fetch(url)).status).toBe(200);
  });

  it('survives what a command leaves in the way of the next', async () => {
    const [tools, outside] = [folder({ tool: 'tool' }), folder()];
    const workspace = await open();
    await sh(workspace, `ln -s /oldroot${outside} /tmp/way; chmod 0 /tmp ~`);
    const mounts = [{ source: join(tools, 'tool'), target: '/tmp/way/tool' }];
    expect((await sh(workspace, 'cat /tmp/way/tool', { mounts })).stdout).toBe('tool');
    expect(readdirSync(outside)).toEqual([]);
    await sh(workspace, 'chmod 0 .');
    expect((await sh(workspace, 'true')).killed).toBe(false);
  });
}
