// Runs on a node's network, whose only ways in and out are these [from, to] pairs of addresses.
const { connect, createServer } = require('node:net');
const { pipeline } = require('node:stream');

const options = { allowHalfOpen: true, noDelay: true };

for (const [from, to] of JSON.parse(process.argv[2])) {
  createServer(options, (near) => pipeline(near, connect({ ...to, ...options }), near, () => {})).listen(
    from,
  );
}
