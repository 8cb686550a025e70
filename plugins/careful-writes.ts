import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Context, Plugin, ToolCall, ToolResult } from "#plugin-api";
import { isElsewhere } from "./invented-paths.ts";
import { isSmall } from "./jobs/job.ts";
import { faultOfAdding, faultOfArguments, faultOfReplacing } from "./jobs/misfits.ts";
import { changes, fileReader, looks, pathKey, wordsOfName } from "./jobs/tool-kinds.ts";

interface Seen {
  /** Everything that the model was shown. */
  shown: string[];
  /** The last read of the model's, and the last result of one of ours, uncut. */
  read?: { step: number; tool: string; isAskedFor: boolean; lastLine?: string };
  prompt?: string;
  rawText?: string;
  /** What the last write was sent back for. */
  fault?: string;
}

const CONTENT = /^(content|contents|text|body)$/i;
const PLACEHOLDER = /^\s*(<[^<>]*>|\[[\w ]*\]|\$?\{+[\w. ]*\}+|\.\.\.)?\s*$|placeholder/i;
const LONGEST_QUOTED = 200;
const LONGEST_DIFF_MS = 300;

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
  const reader = fileReader(ctx.tools.filter((tool) => tool.server === call.server && ctx.runsAtOnce(tool)));
  if (!reader) return undefined;
  const { status, text } = await ctx.callTool(
    `${reader.server}/${reader.tool}`,
    {
      [pathKey(reader.inputSchema.properties) ?? ""]: path,
    },
    { quiet: true },
  );
  return status === "ok" ? { text, raw: ctx.state.rawText ?? text } : undefined;
}

/** An edit of a text that the file lacks cannot succeed, so the model is shown the file, and nobody is asked. */
async function faultOfEditing(call: ToolCall, path: unknown, ctx: Context<Seen>): Promise<string | undefined> {
  const edits = [call.arguments.edits ?? []].flat() as { oldText?: unknown }[];
  // A later edit may rightly match what an earlier one has written.
  const wanted = edits[0]?.oldText;
  if (typeof wanted !== "string" || typeof path !== "string") return undefined;
  const old = await replacedBy(call, path, ctx);
  const squeezed = (text: string): string => text.replace(/\s+/g, "");
  if (!old || squeezed(old.raw).includes(squeezed(wanted))) return undefined;
  return `this oldText is not in ${path}, which holds:\n${old.text}`;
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

/** A small model drops a file's last line break and its carriage returns. That stands only if it is the whole change. */
function endedLike(old: string, content: string): string {
  const bare = (text: string): string => text.replaceAll("\r\n", "\n").trimEnd();
  if (!content || bare(old) === bare(content)) return content;
  const ended = old.endsWith("\n") && !content.endsWith("\n") ? `${content}\n` : content;
  return old.includes("\r\n") && !/(^|[^\r])\n/.test(old) ? ended.replace(/\r?\n/g, "\r\n") : ended;
}

/** A model that insists may have its reasons, so the same fault holds a call back once. */
function holdOnce(fault: string | undefined, { state }: Context<Seen>): { result: ToolResult } | undefined {
  if (!fault || state.fault === fault) return undefined;
  state.fault = fault;
  return { result: { text: `Not run yet: ${fault}`, isError: true } };
}

/** Holds back a write that was composed blind: over a file not yet read, or before a read of the same reply is back. On by default. */
export function carefulWrites(): Plugin<Seen> {
  return {
    name: "careful-writes",
    order: "post",
    state: () => ({ shown: [] }),

    onInput({ prompt }, { state }) {
      state.prompt = prompt;
      state.fault = undefined;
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
          lastLine: pathKey(call.arguments) && rawText.trimEnd().slice(-LONGEST_QUOTED).split("\n").at(-1),
          isAskedFor: names.some((name) => name.length > 2 && state.prompt?.includes(name)),
        };
      }
    },

    async beforeToolCall(call, ctx) {
      const contentKey = Object.keys(call.arguments).find((key) => CONTENT.test(key)) ?? "";
      const [path, content] = [pathKey(call.arguments) ?? "", contentKey].map((key) => call.arguments[key]);
      if (call.caller || !changes(call)) return;
      const { shown, read, prompt = "" } = ctx.state;
      const isWatched = isSmall(ctx) || ctx.toolMode === "guided";
      const wasShown = (text: string): boolean => shown.some((seen) => seen.includes(text.trim()));
      // What a hook has kept from the model must not reach it this way.
      const lastLine = read?.lastLine && wasShown(read.lastLine) ? read.lastLine : undefined;
      if (typeof content !== "string")
        return isWatched
          ? holdOnce(faultOfArguments(call, prompt, lastLine) ?? (await faultOfEditing(call, path, ctx)), ctx)
          : undefined;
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
      const wasSeen = wasShown(old.text.slice(0, 200));
      const fault =
        faultOfAdding(String(path), old.raw, content, prompt) ??
        (isWatched ? faultOfReplacing(old.raw, content, prompt) : undefined);
      // Nobody should have to refuse what a small model has plainly got wrong.
      const isLeftToPerson = isAskedAbout && !(isWatched && fault);
      const held = wasSeen && !isLeftToPerson && holdOnce(fault, ctx);
      if (held) return held;
      const ended = isWatched ? endedLike(old.raw, content) : content;
      if (isLeftToPerson || wasSeen || old.raw === content)
        return {
          arguments: { ...call.arguments, [contentKey]: ended },
          preview: await diffOf(String(path), old.raw, ended),
        };
      const advice = "Writing replaces all of it. Make the call again, and include whatever must stay.";
      return { result: { text: `Not run yet: ${path} exists, and holds:\n${old.text}\n\n${advice}`, isError: true } };
    },
  };
}
