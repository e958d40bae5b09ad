import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { project } from '../support/project.js';

const onSmallDisk = 'mount -t tmpfs -o size=96m tmpfs "$RETRIAL_HOME" && mkdir "$TMPDIR" && exec "$@"';

/**
 * A `retrial worker` that is restarted when killed, as a deployment's would be. Each life has its own model key,
 * by which the model tells them apart. With `smallDisk`, its home, which holds its TMPDIR, is a tmpfs in a mount namespace of its own.
 */
export async function supervisedWorker(name, env, { smallDisk }) {
  const home = await project({}, env);
  const TMPDIR = join(home.env.RETRIAL_HOME, 'tmp');
  await mkdir(TMPDIR, { recursive: true });
  let lives = 0;
  let running;

  const start = async () => {
    worker.key = `made-up-key-of-${name}-${++lives}`;
    const argv = [process.execPath, resolve('dist/clients/cli/main.js'), 'worker'];
    const [program, ...args] = smallDisk ? ['unshare', '-Urm', 'sh', '-c', onSmallDisk, 'sh', ...argv] : argv;
    const options = {
      cwd: home.dir,
      env: { ...home.env, TMPDIR, OPENAI_API_KEY: worker.key },
      extendEnv: false,
      reject: false,
    };
    running = execa(program, args, options);
    const ended = running.then(({ stderr }) =>
      Promise.reject(new Error(`The worker ${name} ended: ${stderr}`)),
    );
    await Promise.race([new Promise((ready) => running.stderr.once('data', ready)), ended]);
  };
  const inHome = (path) => join(`/proc/${running.pid}/root`, home.env.RETRIAL_HOME, path);

  const worker = {
    key: '',
    dir: home.dir,
    signal: (signal) => process.kill(running.pid, signal),
    async killAndRestart() {
      running.kill('SIGKILL');
      await running;
      await start();
    },
    fillDisk: () => writeFile(inHome('filler'), Buffer.alloc(97 * 2 ** 20, 1)).catch((error) => error.code),
    freeDisk: () => rm(inHome('filler')),
    /** Its home, as it sees it. */
    home: () => inHome(''),
    pid: () => String(running.pid),
    async stop() {
      running.kill('SIGTERM');
      return running;
    },
    async close() {
      running.kill('SIGKILL');
      await running;
      await home.close();
    },
  };
  await start();
  return worker;
}
