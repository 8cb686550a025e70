// A scripted stdio server, written without the SDK so that it can misbehave. Its argument is a JSON script.
import { appendFileSync, writeSync } from "node:fs";

const script = JSON.parse(process.argv[2] ?? "{}");
const record = (entry) => script.log && appendFileSync(script.log, `${JSON.stringify(entry)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message, ...script.extra })}\n`);
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

record({ pid: process.pid });
if (script.banner) process.stdout.write(script.banner);
if (script.stderr) writeSync(2, script.stderr);
if (script.exit !== undefined) process.exit(script.exit);
if (script.stubborn) {
  setInterval(() => {}, 1000);
  process.on("SIGTERM", () => {});
}

async function callTool({ name, arguments: args }) {
  const tool = script.tools.find((tool) => tool.name === name);
  record({ started: name, args });
  if (tool.noise) await new Promise((resolve) => process.stderr.write("x".repeat(tool.noise), resolve));
  if (tool.crash) {
    writeSync(2, tool.crash);
    process.exit(3);
  }
  if (tool.sleep) await Bun.sleep(tool.sleep);
  record({ ended: name });
  if (tool.result) return tool.result;
  if (tool.repeat) return text(tool.repeat[0].repeat(tool.repeat[1]));
  if (name === "environment") return text(JSON.stringify({ ...process.env, cwd: process.cwd() }));
  return text(tool.text ?? (name === "add" ? args.a + args.b : JSON.stringify(args)));
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "scripted", version: "1" },
  }),
  "tools/list": () => ({ tools: script.tools }),
  "tools/call": callTool,
};

for await (const line of console) {
  if (!line || script.silent) continue;
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) Promise.resolve(methods[method](params)).then((result) => send({ id, result }));
}
