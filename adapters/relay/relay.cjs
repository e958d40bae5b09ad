// Carries connections from one address to another. The worker imports it, and also runs it as a program inside
// networks that have no other way out: a sandbox's and a local cluster's. It is plain JavaScript that imports only
// Node's own modules, so that `node -e` can run it in any image that has Node.
const { once } = require('node:events');
const { connect, createServer } = require('node:net');
const { Duplex } = require('node:stream');

const socketOptions = { allowHalfOpen: true, noDelay: true };
const maxConnections = 4096;

function splice(near, far) {
  near.on('error', () => far.destroy()).pipe(far);
  far.on('error', () => near.destroy()).pipe(near);
  // `far` still gets what `near` sent before it closed.
  near.once('close', () => far.end(() => far.destroy()));
}

async function listen(server, address) {
  const open = new Set();
  server.on('connection', (socket) => {
    open.add(socket);
    socket.once('close', () => open.delete(socket));
  });
  await once(server.listen(address), 'listening');
  const bound = server.address();
  return {
    address: typeof bound === 'object' ? { host: bound.address, port: bound.port } : address,
    close() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
}

function dial(address) {
  return connect({ ...address, ...socketOptions });
}

function relay(from, to) {
  const open = typeof to === 'function' ? to : () => dial(to);
  const server = createServer(socketOptions, (near) => splice(near, open()));
  server.maxConnections = maxConnections;
  return listen(server, from);
}

const loopback = (port) => ({ host: '127.0.0.1', port });

/** The worker's end of `overStdio`. Each HTTP/2 stream is one connection, and its path is the index of its route. */
function serveOverStdio(child, routes) {
  const ignore = () => undefined;
  require('node:http2')
    .createServer()
    .on('stream', (stream, headers) => {
      const route = routes[Number(headers[':path'].slice(1))];
      if (!route) return stream.on('error', ignore).destroy();
      stream.respond();
      splice(stream, dial(route.to));
    })
    .emit('connection', Duplex.from({ readable: child.stdout, writable: child.stdin }).on('error', ignore));
}

// biome-ignore lint/correctness/noUnusedVariables: `relayArgs` appends the call.
async function main({ routes, overStdio, endsWithStdin }) {
  if (overStdio) {
    const stdio = Duplex.from({ readable: process.stdin, writable: process.stdout });
    const session = require('node:http2').connect('http://worker', { createConnection: () => stdio });
    for (const event of ['close', 'error']) session.on(event, () => process.exit());
    const streamTo = (index) => {
      const stream = session.request({ ':method': 'POST', ':path': `/${index}` });
      return stream.on('aborted', () => stream.destroy(new Error('The worker dropped the connection')));
    };
    await Promise.all(routes.map(({ from }, index) => relay(from, () => streamTo(index))));
  } else {
    await Promise.all(routes.map(({ from, to }) => relay(from, to)));
    if (endsWithStdin) process.stdin.resume();
  }
  if (endsWithStdin) process.stdin.on('end', () => process.exit());
  process.stderr.write('ready\n');
}

function relayArgs(options) {
  const source = require('node:fs').readFileSync(__filename, 'utf8');
  return ['-e', `${source}\nmain(JSON.parse(process.argv[1]));`, JSON.stringify(options)];
}

module.exports = { listen, loopback, relay, relayArgs, serveOverStdio, splice };
