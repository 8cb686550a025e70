import { readFileSync } from "node:fs";
import { type Context, fileReaders, type ToolCall } from "#plugin-api";
import { decodeFile } from "../../lib/file-encoding.ts";
import { localPathsOf, requiredOf, statsOf } from "../../lib/local-files.ts";

export const MAX_BYTES = 2 ** 24;
/** A server has no other way to say it. */
const NOT_THERE = /\bENOENT\b|no such file|not found|does not exist|\b404\b/i;

export interface OldContent {
  text: string;
  /** As the hooks would let the model have it. */
  forModel: string;
  /** Where it is, if that is on this disk. */
  file?: string;
}

export const isOwnTool = (call: ToolCall, ctx: Context): boolean =>
  ctx.tools.some(({ server, folders }) => server === call.server && folders);

/** Only our own tools are known to write a file in the encoding that it has. */
export const exactText = (file: string, call: ToolCall, ctx: Context): string =>
  isOwnTool(call, ctx) ? decodeFile(readFileSync(file)).text : readFileSync(file, "utf8");

/**
 * What a write would replace. It is read with the server's own tool and through the gates, so that nothing is shown that
 * the server or a rule keeps back. The disk has the last word, since a server may cut or convert what it reads.
 */
export async function oldContentOf(
  call: ToolCall,
  path: string,
  ctx: Context,
): Promise<OldContent | "none" | "unknown"> {
  const paths = localPathsOf(call.server, path, ctx);
  const file = paths.find((path) => statsOf(path)?.isFile());
  const onDisk = await ctx.recorded("size", () =>
    file ? String(statsOf(file)?.size) : paths.length > 0 ? "none" : "",
  );
  if (Number(onDisk) > MAX_BYTES) return "unknown";
  const reader = fileReaders(ctx.tools.filter((tool) => tool.server === call.server)).find(
    (tool) =>
      requiredOf(tool).every((key) => key in call.arguments || tool.roles.places.includes(key)) &&
      (ctx.runsAtOnce(tool) || (tool.annotations.readOnlyHint && onDisk !== "none")),
  );
  if (!reader) return onDisk === "none" ? "none" : "unknown";

  const shared = Object.entries(call.arguments).filter(([key]) => key in Object(reader.inputSchema.properties));
  const args = { ...Object.fromEntries(shared), [reader.roles.places[0] ?? ""]: path };
  const { status, text: forModel } = await ctx.callTool(`${reader.server}/${reader.tool}`, args, {
    quiet: true,
    whole: true,
  });
  const { text = "" } = ctx.calls.at(-1) ?? {};
  if (status !== "ok") return onDisk === "none" || (!onDisk && NOT_THERE.test(text)) ? "none" : "unknown";
  if (!/^\d/.test(onDisk)) return { text, forModel };
  const exact = await ctx.recorded("content", () => exactText(file ?? "", call, ctx));
  // A file of that name may lie here by chance.
  const isSame = text.includes(/\w+/.exec(exact)?.[0] ?? "");
  // One string serves for both where they are equal, which counts for a large file.
  return isSame ? { text: exact === text ? text : exact, forModel, file } : { text, forModel };
}
