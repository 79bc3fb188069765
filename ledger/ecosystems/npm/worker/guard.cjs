// Without bubblewrap, this refuses the network in each Node that a probe starts.
// It stops accidents, not native code or a package that sets out to get past it.

const dgram = require("node:dgram");
const dns = require("node:dns");
const { syncBuiltinESMExports } = require("node:module");
const net = require("node:net");

const LOCAL = [undefined, null, "", "localhost", "127.0.0.1", "::1", "0.0.0.0", "::"];
// As under bubblewrap, a probe may talk to a server of its own.
const servers = new Set();

function refusal() {
  const error = new Error("ENETUNREACH: probes get no network without `needs.network`");
  return Object.assign(error, { code: "ENETUNREACH" });
}

function isOwn({ host, port }) {
  return LOCAL.includes(host) && [...servers].some((server) => server.address()?.port === +port);
}

const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (...args) {
  servers.add(this);
  return listen.apply(this, args);
};

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const [options] = Array.isArray(args[0]) ? args[0] : net._normalizeArgs(args);
  if (options.path || isOwn(options)) return connect.apply(this, args);
  // Until the refusal arrives, writes wait as they do for a real connection.
  this.connecting = true;
  setImmediate(() => this.destroy(refusal()));
  return this;
};

function refuse() {
  throw refusal();
}

dgram.Socket.prototype.send = dgram.Socket.prototype.connect = refuse;
for (const api of [dns, dns.promises]) {
  const { lookup } = api;
  api.lookup = (host, ...rest) =>
    LOCAL.includes(host) || net.isIP(host) ? lookup(host, ...rest) : refuse();
  for (const holder of [api, api.Resolver.prototype]) {
    for (const name of Object.getOwnPropertyNames(holder)) {
      if (/^(resolve|reverse|lookupService)/.test(name)) holder[name] = refuse;
    }
  }
}
syncBuiltinESMExports();
