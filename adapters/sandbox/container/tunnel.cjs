// Runs in a container of its own, and carries each connection to a loopback port as one HTTP/2 stream over
// standard input and output. It ends when the worker closes them.
const { connect } = require('node:http2');
const { createServer } = require('node:net');
const { Duplex } = require('node:stream');

const stdio = Duplex.from({ readable: process.stdin, writable: process.stdout });
const session = connect('http://worker', { createConnection: () => stdio });
for (const event of ['close', 'error']) session.on(event, () => process.exit());
process.stdin.on('end', () => process.exit());

function listen(port) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (inner) => {
    const outer = session.request({ ':method': 'POST', ':path': `/${port}` });
    inner.on('error', () => outer.destroy()).pipe(outer);
    outer
      .on('error', () => inner.destroy())
      .on('aborted', () => inner.destroy())
      .pipe(inner);
  });
  return new Promise((resolve) => server.listen(Number(port), '127.0.0.1', resolve));
}

Promise.all(process.argv.slice(1).map(listen)).then(() => session.request({ ':path': '/ready' }));
