// Preloaded into the suite, whose servers would otherwise listen on every interface.
const dns = require("node:dns");
const net = require("node:net");

const HOST = "127.0.0.1";
const listen = net.Server.prototype.listen;

net.Server.prototype.listen = function (port, ...rest) {
  if (typeof port !== "number") throw new Error("only a plain port can be bound to loopback");
  // Naming a host makes `listen` asynchronous, and the suite reads its port at once.
  const lookup = dns.lookup;
  dns.lookup = (_, options, found = options) => (options.all ? found(null, [{ address: HOST, family: 4 }]) : found(null, HOST, 4));
  try {
    listen.call(this, port, HOST, ...rest.filter((argument) => typeof argument === "function"));
  } finally {
    dns.lookup = lookup;
  }
  if (this.address()?.address !== HOST) throw new Error("a server is not bound to loopback");
  return this;
};
