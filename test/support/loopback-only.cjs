// Refuses every socket and name look-up that would leave this computer. Test workers load it as set-up, and child
// processes through NODE_OPTIONS.
const dns = require('node:dns');
const net = require('node:net');

const isLoopback = (host) => host === 'localhost' || host === '::1' || (net.isIPv4(host) && host.startsWith('127.'));
const refusal = (host) =>
  Object.assign(new Error(`Tests may only connect to loopback, not to ${host}`), { code: 'ENOTLOOPBACK' });

function hostOf(args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  if (typeof first === 'object') return first.path ? 'localhost' : (first.host ?? 'localhost');
  return typeof second === 'string' ? second : 'localhost';
}

const connect = Reflect.get(net.Socket.prototype, 'connect');
net.Socket.prototype.connect = function (...args) {
  const host = hostOf(args);
  if (!isLoopback(host)) throw refusal(host);
  return connect.apply(this, args);
};

const lookup = dns.lookup;
dns.lookup = (host, ...rest) => {
  if (!isLoopback(host)) throw refusal(host);
  return lookup(host, ...rest);
};

module.exports = { isLoopback, hostOf };
