// Connects the official TypeScript SDK, stores a trade, and prints what happened as a line of JSON.
//
//   node sdk.mjs PACKAGE NEGOTIATION MCP_URL
//
// It sends BALLAST_TOKEN if that is set. Otherwise it goes through OAuth, with the caller as its
// browser: it prints the address to open, and reads the address that the person was sent back to.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";

const [name, negotiation, endpoint] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport, UnauthorizedError } = await load();

async function load() {
  if (name !== "@modelcontextprotocol/sdk") return import(name);
  const parts = await Promise.all(["index", "streamableHttp", "auth"].map((part) => import(`${name}/client/${part}.js`)));
  return Object.assign({}, ...parts);
}

// Provider is the storage that the SDK asks of an application.
class Provider {
  redirectUrl = "http://127.0.0.1/callback";
  clientMetadata = { client_name: "TypeScript SDK", redirect_uris: [this.redirectUrl], grant_types: ["authorization_code", "refresh_token"] };
  refreshTokens = new Set();
  saved = {};

  state() { return "a state"; }
  clientInformation() { return this.saved.client; }
  saveClientInformation(client) { this.saved.client = client; }
  codeVerifier() { return this.saved.verifier; }
  saveCodeVerifier(verifier) { this.saved.verifier = verifier; }
  discoveryState() { return this.saved.discovery; }
  saveDiscoveryState(discovery) { this.saved.discovery = discovery; }
  tokens() { return this.saved.tokens; }
  saveTokens(tokens) {
    this.saved.tokens = tokens;
    this.refreshTokens.add(tokens.refresh_token);
  }
  redirectToAuthorization(address) { console.log(address.href); }
}

const newTransport = (options) => new StreamableHTTPClientTransport(new URL(endpoint), options);

async function connect(transport) {
  const client = new Client({ name: "typescript-e2e", version: "1" }, { versionNegotiation: { mode: negotiation } });
  await client.connect(transport);
  return client;
}

async function authorize(authProvider) {
  const transport = newTransport({ authProvider });
  await assert.rejects(connect(transport), UnauthorizedError);
  const input = createInterface({ input: process.stdin });
  const [line] = await once(input, "line");
  input.close();
  const answer = new URL(line).searchParams;
  assert.equal(answer.get("state"), authProvider.state());
  await transport.finishAuth(answer.get("code"), answer.get("iss"));
}

// The SDK checks each result against the output schema in the list of tools.
async function call(client, tool, args) {
  const result = await client.callTool({ name: tool, arguments: args });
  assert.ok(!result.isError, JSON.stringify(result.content));
  return result.structuredContent;
}

const token = process.env.BALLAST_TOKEN;
const provider = new Provider();
if (!token) await authorize(provider);
const transport = newTransport(token ? { requestInit: { headers: { Authorization: `Bearer ${token}` } } } : { authProvider: provider });
const client = await connect(transport);
const { tools } = await client.listTools();
await call(client, "get_agent_state", {});

// The server answers this as it does an expired token, and the SDK must refresh by itself.
if (!token) provider.saved.tokens = { ...provider.saved.tokens, access_token: "expired" };
await call(client, "remember_trade", {
  trade_id: "from-typescript", symbol: "XAUUSD", direction: "long", entry_price: 2650.5, exit_price: 2662, pnl: 115,
  strategy_name: "Breakout", market_context: "London open",
});

console.log(JSON.stringify({ revision: transport.protocolVersion, tools: tools.map((tool) => tool.name), refreshTokens: provider.refreshTokens.size }));
await client.close();
