// Sends Node's requests to the proxy of kdeps-test. Node 20 reads no proxy variable, and later
// versions read them only for their default agents. Node loads this file through NODE_OPTIONS.
"use strict";

const http = require("node:http");
const https = require("node:https");
const net = require("node:net");

const proxyUrl = process.env.KDEPS_TEST_PROXY;

// Make every connection of an agent a tunnel through the proxy.
function redirectAgent(Agent, proxy) {
  const connect = Agent.prototype.createConnection;
  const isSecure = Agent === https.Agent;
  Agent.prototype.createConnection = function (options, done) {
    const isForProxy = options.host === proxy.hostname && String(options.port) === proxy.port;
    if (options.socketPath || isForProxy) {
      return connect.call(this, options, done);
    }
    const host = net.isIPv6(options.host) ? `[${options.host}]` : options.host;
    const socket = net.connect(proxy.port, proxy.hostname);
    socket.once("error", done);
    socket.write(`CONNECT ${host}:${options.port} HTTP/1.1\r\n\r\n`);
    socket.once("data", () => {
      socket.off("error", done);
      done(null, isSecure ? connect.call(this, { ...options, socket }) : socket);
    });
    return undefined;
  };
}

// `fetch` has agents of its own, called dispatchers. This one asks the proxy for the whole URL.
function redirectFetch(proxy) {
  const fetch = globalThis.fetch;
  const dispatcher = {
    dispatch(options, handler) {
      const usual = globalThis[Symbol.for("undici.globalDispatcher.1")];
      const path = new URL(options.origin).origin + options.path;
      return usual.dispatch({ ...options, origin: proxy.origin, path }, handler);
    },
  };
  globalThis.fetch = (resource, options) => fetch(resource, { ...options, dispatcher });
}

// A command that has cleared or changed the usual variable means to pass the proxy by.
if (proxyUrl && proxyUrl === process.env.HTTPS_PROXY) {
  const proxy = new URL(proxyUrl);
  redirectAgent(http.Agent, proxy);
  redirectAgent(https.Agent, proxy);
  if (globalThis.fetch && !process.allowedNodeEnvironmentFlags.has("--use-env-proxy")) {
    redirectFetch(proxy);
  }
}
