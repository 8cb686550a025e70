// A scripted stdio server, written without the SDK so that it can misbehave. Its argument is a JSON script.
import { appendFileSync, existsSync, writeFileSync, writeSync } from "node:fs";

const script = JSON.parse(process.argv[2] ?? "{}");
const record = (entry) => script.log && appendFileSync(script.log, `${JSON.stringify(entry)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message, ...script.extra })}\n`);
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

record({ pid: process.pid });
if (script.banner) process.stdout.write(script.banner);
if (script.stderr) writeSync(2, script.stderr);
// While this file exists, it cannot start.
if (script.tomb && existsSync(script.tomb)) process.exit(1);
if (script.exit !== undefined) process.exit(script.exit);
if (script.stubborn) {
  setInterval(() => {}, 1000);
  process.on("SIGTERM", () => {});
}

const answers = new Map();

async function callTool({ name, arguments: args, _meta }) {
  const tool = script.tools.find((tool) => tool.name === name);
  record({ started: name, args });
  if (tool.noise) await new Promise((resolve) => process.stderr.write("x".repeat(tool.noise), resolve));
  if (tool.crash && (!tool.crashOn || JSON.stringify(args).includes(tool.crashOn))) {
    if (script.tomb) writeFileSync(script.tomb, "");
    writeSync(2, tool.crash);
    process.exit(3);
  }
  if (tool.adds) {
    script.tools.push(tool.adds);
    send({ method: "notifications/tools/list_changed" });
  }
  for (let progress = 1; progress <= (tool.beats ?? 0); progress++) {
    send({
      method: "notifications/progress",
      params: { progressToken: _meta.progressToken, progress, total: tool.beats },
    });
    await Bun.sleep(100);
  }
  if (tool.elicits) {
    send({ id: "question", method: "elicitation/create", params: tool.elicits });
    return text(JSON.stringify(await new Promise((resolve) => answers.set("question", resolve))));
  }
  if (tool.throws) throw { code: -32602, message: tool.throws };
  if (tool.sleep) await Bun.sleep(tool.sleep);
  record({ ended: name });
  if (tool.counts) return text(`page ${++tool.counts}`);
  if (tool.result) return tool.result;
  if (tool.repeat) return text(tool.repeat[0].repeat(tool.repeat[1]));
  if (name === "environment") return text(JSON.stringify({ ...process.env, cwd: process.cwd() }));
  return text(tool.text ?? (name === "add" ? args.a + args.b : JSON.stringify(args)));
}

const methods = {
  initialize({ protocolVersion, capabilities }) {
    if (script.refuses) throw script.refuses;
    record({ capabilities });
    return {
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: script.name ?? "scripted", version: "1" },
    };
  },
  "server/discover"() {
    throw script.refuses;
  },
  "tools/list"({ cursor = 0 }) {
    const end = Number(cursor) + (script.pageSize ?? Infinity);
    return {
      tools: script.tools.slice(Number(cursor), end),
      nextCursor: end < script.tools.length ? String(end) : null,
    };
  },
  "tools/call": callTool,
};

for await (const line of console) {
  if (!line || script.silent) continue;
  const { id, method, params, result } = JSON.parse(line, (_key, value, { source }) =>
    /^\d{17,}$/.test(source ?? "") ? JSON.rawJSON(source) : value,
  );
  if (!method) answers.get(id)(result);
  else if (id === undefined) record({ notified: method });
  else {
    Promise.try(methods[method], params).then(
      (result) => send({ id, result }),
      (error) => send({ id, error }),
    );
  }
}
