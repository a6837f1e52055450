// Runs inside a network namespace that has only loopback, and holds it open until its input ends. Each line of input is
// a port to offer there, and the socket file that leads to the test's own server on that port.
const net = require('node:net');
const { createInterface } = require('node:readline');

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const { port, path } = JSON.parse(line);
    const server = net.createServer((inner) => {
      const outer = net.connect({ path });
      inner
        .on('error', () => outer.destroy())
        .pipe(outer.on('error', () => inner.destroy()))
        .pipe(inner);
    });
    server.listen(port, '127.0.0.1', () => console.log('listening'));
  })
  .on('close', () => process.exit());
console.log('ready');
