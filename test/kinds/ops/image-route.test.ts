import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { openImageRoute } from '../../../adapters/cluster/local/image-route.js';
import { listen, loopback } from '../../../adapters/relay/relay.cjs';
import { project } from '../../support/project.js';

it("tunnels a node's pulls to a registry's port, and to no other", async () => {
  const p = await project();
  const [registry, other] = await Promise.all(
    ['registry', 'other'].map((name) =>
      listen(
        createServer((socket) => socket.end(name)),
        loopback(0),
      ),
    ),
  );
  const socketPath = join(p.dir, 'images.sock');
  const at = ({ address }) => `127.0.0.1:${address.port}`;
  const route = await openImageRoute(socketPath, { RETRIAL_REGISTRY_MIRROR: `https://${at(registry)}` });
  onTestFinished(() =>
    Promise.all([route, registry, other, p].map((each) => each.close())).then(() => undefined),
  );
  const through = async (server) => {
    const [reply, socket, head] = await once(
      request({ socketPath, method: 'CONNECT', path: at(server) }).end(),
      'connect',
    );
    return `${reply.statusCode} ${head}${await text(socket)}`;
  };
  expect([await through(registry), await through(other)]).toEqual(['200 registry', '403 ']);
});
