import { stat } from "node:fs/promises";
import { type Attachment, type Context, plainText } from "#plugin-api";
import { decodeFile } from "../../lib/file-encoding.ts";
import type { Fence } from "./fence.ts";

const MAX_FILE_MIB = 64;
const MAX_MATCHES = 100;
const RANKED_TOKENS = 1000;
const MATCH_CONTEXT = 150;

async function readTextFile(path: string, name: string, ctx: Context): Promise<string> {
  const stats = await stat(path);
  if (stats.isDirectory()) throw new Error("That is a folder. Use list_files.");
  if (!stats.isFile()) throw new Error("That is not a regular file.");
  if (stats.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`That file is over ${MAX_FILE_MIB} MiB.`);
  let parts = await ctx.convert(Bun.file(path), name);
  if (!parts) {
    const text = plainText(decodeFile(Buffer.from(await Bun.file(path).arrayBuffer())).text);
    if (text.includes("\0")) throw new Error("That file is binary, not text.");
    parts = (await ctx.convert(text, name)) ?? [];
  }
  return parts.map((part) => (parts.length > 1 ? `==> ${part.name} <==\n${part.text}` : part.text)).join("\n");
}

export async function listFiles(fence: Fence, path = "."): Promise<string> {
  const folders = path === "." ? fence.roots : [fence.locate(path)];
  const entries = await Promise.all(
    folders.map(async (folder) =>
      (await stat(folder)).isFile() ? [{ path: folder, isFolder: false }] : fence.entries(folder),
    ),
  );
  const lines = entries.flat().map((entry) => fence.display(entry.path) + (entry.isFolder ? "/" : ""));
  return lines.join("\n") || "The folder is empty.";
}

export async function readFile(fence: Fence, path: string, ctx: Context): Promise<string> {
  return (await readTextFile(fence.locate(path), path, ctx)) || "The file is empty.";
}

async function textsIn(fence: Fence, ctx: Context): Promise<{ files: Attachment[]; isAll: boolean; ignored: number }> {
  const files: Attachment[] = [];
  let [left, ignored] = [MAX_FILE_MIB * 2 ** 20, 0];
  for (const root of fence.roots)
    for await (const path of fence.walk(root, () => ignored++)) {
      ctx.signal.throwIfAborted();
      const name = fence.display(path);
      const text = await readTextFile(path, name, ctx).catch(() => "");
      left -= text.length;
      if (left < 0) return { files, isAll: false, ignored };
      files.push({ name, text });
    }
  return { files, isAll: true, ignored };
}

/** Plain text in any case, never a pattern: a model's regular expression could run for ever. */
async function linesWith(fence: Fence, text: string, ctx: Context): Promise<string[]> {
  const wanted = text.toLowerCase();
  const matches: string[] = [];
  for (const root of fence.roots) {
    for await (const path of fence.walk(root)) {
      ctx.signal.throwIfAborted();
      const name = fence.display(path);
      if (name.toLowerCase().includes(wanted)) matches.push(name);
      for (const [index, line] of (await readTextFile(path, name, ctx).catch(() => "")).split("\n").entries()) {
        const at = line.toLowerCase().indexOf(wanted);
        if (at < 0) continue;
        const around = line.slice(Math.max(0, at - MATCH_CONTEXT), at + wanted.length + MATCH_CONTEXT);
        matches.push(`${name}:${index + 1}: ${around.trim()}`);
      }
      if (matches.length > MAX_MATCHES) return matches;
    }
  }
  return matches;
}

/** The lines that have the text. Where there are none, or too many, the passages that best match its words. */
export async function searchFiles(fence: Fence, text: string, ctx: Context): Promise<string> {
  const matches = await linesWith(fence, text, ctx);
  if (matches.length > 0 && matches.length <= MAX_MATCHES) return matches.join("\n");
  const { files, isAll, ignored } = await textsIn(fence, ctx);
  const best = await ctx.read({ prompt: text, attachments: files, maxTokens: RANKED_TOKENS }, "search");
  const within = isAll ? "" : ` of the first ${files.length} files`;
  const unsearched = ignored > 0 ? " What git ignores was not searched." : "";
  const opening =
    matches.length > 0 ? `Over ${MAX_MATCHES} lines contain "${text}".` : `Nothing contains "${text}".${unsearched}`;
  if (best) return `${opening} These passages${within} match its words best:\n\n${best.text}`;
  return [opening, ...matches.slice(0, MAX_MATCHES)].join("\n");
}
