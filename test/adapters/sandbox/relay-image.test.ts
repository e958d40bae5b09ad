import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { waitUntil } from '../../../adapters/programs/servers.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import { openServices } from '../../../adapters/services.js';
import { project } from '../../support/project.js';
import { using } from '../../support/using.js';

/** An engine that has one image, and never finishes pulling another. */
const docker = `#!/bin/sh
case "$*" in
  version) ;;
  info*) echo '{"SecurityOptions": null}' ;;
  'image inspect -- present') echo '[{"Id": "1", "Config": {}}]' ;;
  run*) echo ready >&2; cat >/dev/null ;;
  pull*) touch "$HERE/pulling"; exec sleep 600 ;;
  *) exit 1 ;;
esac`;

it.each([
  ['as it starts, where forwards are announced', true, 'cancelled'],
  ['at the first forward otherwise', false, true],
])("a sandbox pulls the relay's image %s, until a cancel", async (_, announced, ending) => {
  const p = await using(project({ 'bin/docker': docker }));
  const services = await openServices({ ...p.env, HERE: p.dir, PATH: `${p.dir}/bin:${p.env.PATH}` });
  const setting = { engine: 'docker', image: 'present', relayImage: 'absent' } as const;
  const provider = await openSandboxProvider(setting, services, { trusted: false });
  const cancel = new AbortController();
  const { signal } = cancel;
  const forwards = [{ port: 1, socket: join(p.dir, 'unused.sock') }];
  const ended = provider.start({ forwards: announced, signal }).then(
    async (sandbox) =>
      (await sandbox.exec({ argv: ['true'], forwards, signal }).finally(() => sandbox.stop())).killed,
    (reason) => reason,
  );
  await waitUntil('the pull', () => existsSync(join(p.dir, 'pulling')));
  cancel.abort('cancelled');
  expect(await ended).toBe(ending);
});
