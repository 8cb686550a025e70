// Runs the guide on a real model, and writes the output into it. The replies are kept, so that a test can run it again.
import { cpSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Ollama } from "ollama/browser";
import { scratchFolder } from "../../bench/support/measure.ts";
import { compile } from "../../build.ts";
import { ensureModel } from "../real-model/models.ts";
import { say } from "../real-model/programs.ts";
import { ensureOllama } from "../real-model/servers.ts";
import { GUIDE, GUIDE_FILES, GUIDE_REPLIES, runStep, SHOWN_FOLDER, STEP, stepsIn } from "./steps.ts";

interface Chunk {
  message: { content: string; tool_calls?: unknown[] };
  logprobs?: unknown[];
  done_reason?: string;
  prompt_eval_count?: number;
}

const executable = resolve(await compile());
const ollama = await ensureOllama();
const model = await ensureModel(ollama, "smollm3");
const cwd = join(realpathSync(scratchFolder()), "guide");
cpSync(GUIDE_FILES, cwd, { recursive: true });

function joined(chunks: Chunk[]): object {
  const message = {
    content: chunks.map(({ message }) => message.content).join(""),
    tool_calls: chunks.flatMap(({ message }) => message.tool_calls ?? []),
  };
  const { done_reason, prompt_eval_count } = chunks.at(-1) ?? {};
  const logprobs = chunks.flatMap(({ logprobs = [] }) => logprobs);
  return { message, ...(logprobs.length > 0 && { logprobs }), done: true, done_reason, prompt_eval_count };
}

const replies: object[][] = [];
const proxy = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  idleTimeout: 0,
  async fetch(request) {
    const { pathname } = new URL(request.url);
    const body = request.method === "POST" ? await request.text() : undefined;
    const response = await fetch(ollama + pathname, { method: request.method, body });
    const text = await response.text();
    if (pathname === "/api/chat" && JSON.parse(body ?? "").messages.length > 0)
      replies.at(-1)?.push(joined(Bun.JSONL.parse(text) as Chunk[]));
    return new Response(text, { status: response.status });
  },
});

const own = Object.fromEntries(["CONFIG", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, scratchFolder()]));
const env = {
  ...process.env,
  ...own,
  PATH: `${dirname(executable)}:${process.env.PATH}`,
  OLLAMA_HOST: proxy.url.origin,
  AGENT_MODEL: model,
};
const outputs: string[] = [];
const guide = await Bun.file(GUIDE).text();
for (const { command } of stepsIn(guide)) {
  replies.push([]);
  outputs.push(await runStep(command, cwd, env));
  say(`$ ${command}\n${outputs.at(-1)}`);
}

const { capabilities, model_info: info } = await new Ollama({ host: ollama }).show({ model });
const weights = Reflect.get(info, "general.parameter_count");
const stored = JSON.stringify({ model: { capabilities, weights }, replies }, (key, value) =>
  key === "bytes" ? undefined : value,
);
await Bun.write(GUIDE_REPLIES, `${stored.replaceAll(cwd, SHOWN_FOLDER)}\n`);
await Bun.write(
  GUIDE,
  guide.replace(STEP, (_step, command) => `$ ${command}\n${outputs.shift()}`),
);
process.exit(0);
