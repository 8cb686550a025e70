import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Context, Plugin, ToolCall } from "#plugin-api";
import { isElsewhere } from "./invented-paths.ts";
import { changes, looks, wordsOfName } from "./jobs/tool-kinds.ts";

interface Seen {
  /** Everything that the model was shown. */
  shown: string[];
  /** The last read of the model's, and the last result of one of ours, uncut. */
  read?: { step: number; tool: string; isAskedFor: boolean };
  prompt?: string;
  rawText?: string;
}

const PATH = /^(path|file(_?(path|name))?)$/i;
const CONTENT = /^(content|contents|text|body)$/i;
const PLACEHOLDER = /^\s*(<[^<>]*>|\[[\w ]*\]|\$?\{+[\w. ]*\}+|\.\.\.)?\s*$|placeholder/i;
const LONGEST_DIFF_MS = 300;

const keyIn = (object: object, pattern: RegExp): string | undefined =>
  Object.keys(object).find((key) => pattern.test(key));

const isFile = (path: string): boolean => {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
};

/** What the file holds that the call would replace, read with its own server's tool, through the gates. */
async function replacedBy(
  call: ToolCall,
  path: string,
  ctx: Context<Seen>,
): Promise<{ text: string; raw: string } | undefined> {
  const server = ctx.servers.find(({ name }) => name === call.server);
  const folders = [server?.cwd ?? ctx.cwd, ...(server?.args ?? []).map((arg) => resolve(server?.cwd ?? ctx.cwd, arg))];
  if (!(server && isElsewhere(server)) && !folders.some((folder) => isFile(resolve(folder, path)))) return undefined;
  const reader = ctx.tools.find(
    (tool) =>
      tool.server === call.server &&
      wordsOfName(tool).includes("read") &&
      keyIn(tool.inputSchema.properties ?? {}, PATH) &&
      ctx.runsAtOnce(tool),
  );
  if (!reader) return undefined;
  const { status, text } = await ctx.callTool(
    `${reader.server}/${reader.tool}`,
    {
      [keyIn(reader.inputSchema.properties ?? {}, PATH) ?? ""]: path,
    },
    { quiet: true },
  );
  return status === "ok" ? { text, raw: ctx.state.rawText ?? text } : undefined;
}

async function diffOf(path: string, before: string, after: string): Promise<string> {
  const { structuredPatch } = await import("diff");
  const patch = structuredPatch(path, path, before, after, "", "", { context: 2, timeout: LONGEST_DIFF_MS });
  const lines = patch?.hunks.flatMap(({ oldStart, lines }) => [
    `@@ line ${oldStart}`,
    ...lines.filter((line) => !line.startsWith("\\")),
  ]);
  return (
    lines?.join("\n") || (patch ? "Nothing changes." : `Most of its ${before.split("\n").length} lines are replaced.`)
  );
}

/** Holds back a write that was composed blind: over a file not yet read, or before a read of the same reply is back. On by default. */
export function carefulWrites(): Plugin<Seen> {
  return {
    name: "careful-writes",
    order: "post",
    state: () => ({ shown: [] }),

    onInput({ prompt }, { state }) {
      state.prompt = prompt;
    },

    beforeModel({ messages }, { state }) {
      state.shown = messages.flatMap((message) => [
        message.text,
        ...(message.role === "assistant"
          ? (message.calls ?? []).flatMap((call) => Object.values(call.arguments).map(String))
          : []),
      ]);
    },

    onCallEnd({ status, rawText }, call, { state, step }) {
      if (call.caller === "careful-writes") state.rawText = rawText;
      else if (!call.caller && status === "ok" && looks(call)) {
        const names = Object.values(call.arguments)
          .flat()
          .map((value) => basename(String(value)));
        state.read = {
          step,
          tool: call.tool,
          isAskedFor: names.some((name) => name.length > 2 && state.prompt?.includes(name)),
        };
      }
    },

    async beforeToolCall(call, ctx) {
      const [path, content] = [PATH, CONTENT].map((pattern) => call.arguments[keyIn(call.arguments, pattern) ?? ""]);
      if (call.caller || !changes(call) || typeof content !== "string") return;
      const { shown, read } = ctx.state;
      const wasShown = (text: string): boolean => shown.some((seen) => seen.includes(text.trim()));
      // It depends on the read if the prompt asked for that, or if it leaves a gap for it.
      if (read?.step === ctx.step && (read.isAskedFor || PLACEHOLDER.test(content)) && !wasShown(content))
        return {
          result: {
            text: `Not run yet: you wrote this before ${read.tool} gave its result. Make the call again, with what you now know.`,
            isError: true,
          },
        };
      const old =
        typeof path === "string" && wordsOfName(call).includes("write") ? await replacedBy(call, path, ctx) : undefined;
      if (!old) return;
      // A person who is asked judges by the diff. For the model the start tells, since a long file is shown cut.
      const isAskedAbout = !ctx.tools.some(
        (tool) => tool.server === call.server && tool.tool === call.tool && ctx.runsAtOnce(tool),
      );
      if (isAskedAbout || wasShown(old.text.slice(0, 200)) || old.raw === content)
        return { preview: await diffOf(String(path), old.raw, content) };
      const advice = "Writing replaces all of it. Make the call again, and include whatever must stay.";
      return { result: { text: `Not run yet: ${path} exists, and holds:\n${old.text}\n\n${advice}`, isError: true } };
    },
  };
}
