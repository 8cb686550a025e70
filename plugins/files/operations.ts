import { stat } from "node:fs/promises";
import type { Fence } from "./fence.ts";

const MAX_FILE_MIB = 64;
const MAX_MATCHES = 100;
const MATCH_CONTEXT = 150;

async function readTextFile(path: string): Promise<string> {
  const stats = await stat(path);
  if (stats.isDirectory()) throw new Error("That is a folder. Use list_files.");
  if (!stats.isFile()) throw new Error("That is not a regular file.");
  if (stats.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`That file is over ${MAX_FILE_MIB} MiB.`);
  const text = await new Blob([await Bun.file(path).arrayBuffer()]).text();
  if (text.includes("\0")) throw new Error("That file is binary, not text.");
  return text.replaceAll("\r\n", "\n");
}

export async function listFiles(fence: Fence, path = "."): Promise<string> {
  const folders = path === "." ? fence.roots : [await fence.locate(path)];
  const entries = await Promise.all(
    folders.map(async (folder) =>
      (await stat(folder)).isFile() ? [{ path: folder, isFolder: false }] : fence.entries(folder),
    ),
  );
  const lines = entries.flat().map((entry) => fence.display(entry.path) + (entry.isFolder ? "/" : ""));
  return lines.join("\n") || "The folder is empty.";
}

export async function readFile(fence: Fence, path: string): Promise<string> {
  return (await readTextFile(await fence.locate(path))) || "The file is empty.";
}

/** Plain text in any case, never a pattern: a model's regular expression could run for ever. */
export async function searchFiles(fence: Fence, text: string, signal: AbortSignal): Promise<string> {
  const wanted = text.toLowerCase();
  const matches: string[] = [];
  for (const root of fence.roots) {
    for await (const path of fence.walk(root)) {
      signal.throwIfAborted();
      const name = fence.display(path);
      if (name.toLowerCase().includes(wanted)) matches.push(name);
      for (const [index, line] of (await readTextFile(path).catch(() => "")).split("\n").entries()) {
        const at = line.toLowerCase().indexOf(wanted);
        if (at < 0) continue;
        const around = line.slice(Math.max(0, at - MATCH_CONTEXT), at + wanted.length + MATCH_CONTEXT);
        matches.push(`${name}:${index + 1}: ${around.trim()}`);
      }
      if (matches.length > MAX_MATCHES) {
        return [...matches.slice(0, MAX_MATCHES), `[Stopped at ${MAX_MATCHES} matches; there are more.]`].join("\n");
      }
    }
  }
  return matches.join("\n") || `Nothing contains "${text}".`;
}
