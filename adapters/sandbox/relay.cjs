// Runs inside a sandbox, and joins loopback ports there to unix sockets that lead out.
const { closeSync, openSync, writeSync } = require('node:fs');
const { connect, createServer } = require('node:net');

function relay({ port, socket }) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (inner) => {
    const outer = connect({ path: socket, allowHalfOpen: true });
    inner.on('error', () => outer.destroy()).pipe(outer);
    outer.on('error', () => inner.destroy()).pipe(inner);
  });
  return new Promise((resolve) => server.listen(port, '127.0.0.1', resolve));
}

Promise.all(JSON.parse(process.argv[2]).map(relay)).then(() => {
  writeSync(1, 'ready');
  // The launcher waits for the end of this output. Its number must not go to a connection.
  closeSync(1);
  openSync('/dev/null', 'w');
});
