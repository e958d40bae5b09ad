import { afterAll, expect, test } from 'vitest';
import { freePort } from '../../../adapters/programs/servers.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';

const folder = await project();
afterAll(() => folder.close());

async function doctor(env, ...flags) {
  const { exitCode, stdout } = await folder.cli('doctor', '--json', ...flags, { env });
  return { exitCode, stdout, ...Object.fromEntries(JSON.parse(stdout).map((check) => [check.name, check])) };
}

test.skipIf(lacksPrograms('temporal', 'bwrap'))(
  'passes a machine that works, and prints no key',
  async () => {
    const ok = { status: 'ok' };
    const found = await doctor({ OPENAI_API_KEY: 'made-up-key' });
    expect(found).toMatchObject({
      exitCode: 0,
      Temporal: ok,
      store: ok,
      git: ok,
      sandbox: ok,
      search: ok,
      'model keys': ok,
    });
    expect(found.stdout).not.toContain('made-up-key');
  },
);

test('names all that is wrong, and what to install or set', async () => {
  const closed = `127.0.0.1:${await freePort()}`;
  const bare = { PATH: folder.dir, XDG_CACHE_HOME: folder.dir };
  const found = await doctor(
    { ...bare, TEMPORAL_ADDRESS: closed, QDRANT_URL: `http://${closed}` },
    '--sandbox',
    'podman',
  );
  expect(found).toMatchObject({
    exitCode: 1,
    Temporal: { status: 'failed', detail: expect.stringContaining('TEMPORAL_ADDRESS') },
    store: { status: 'ok' },
    git: { status: 'failed', fix: expect.stringContaining('install git patch') },
    sandbox: { status: 'failed', detail: 'podman does not work here: it is not on PATH' },
    search: { status: 'failed', detail: expect.stringContaining('QDRANT_URL') },
    cluster: { status: 'absent', fix: expect.stringContaining('micromamba') },
    codex: { status: 'absent', fix: 'npm install -g @openai/codex' },
  });
});
