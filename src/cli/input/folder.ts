import { join } from "node:path";
import { Fence } from "../../../plugins/files/fence.ts";
import { AgentError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import type { Attachment } from "../../core/messages.ts";
import { readAttachment } from "../../input/file.ts";
import type { Notice, SizeLimit } from "../../input/text.ts";

const MOST_NAMED = 5;
const SNIFFED_BYTES = 4096;

/** A large video must not use up `--max-input` before it is found to be no text. */
async function mayBeText(path: string): Promise<boolean> {
  const start = await Bun.file(path).slice(0, SNIFFED_BYTES).text();
  return start.startsWith("%PDF-") || !start.includes("\0");
}

/** The texts and PDFs below a folder that `--dir` would show. What cannot be read is named, and stops nothing. */
export async function readFolder(folder: string, limit: SizeLimit, notice: Notice): Promise<Attachment[]> {
  const fence = await Fence.around([folder], false);
  const attachments: Attachment[] = [];
  const skipped: string[] = [];
  for await (const real of fence.walk(fence.roots[0] as string)) {
    const path = join(folder, fence.display(real));
    if (Bun.file(path).size === 0) continue;
    const file =
      (await mayBeText(path).catch(() => false)) &&
      (await readAttachment(path, limit, notice).catch((error) => {
        if (!(error instanceof AgentError && error.code === "input")) throw error;
      }));
    if (file && !file.images) attachments.push(file);
    else skipped.push(path);
  }
  const named = `${skipped.slice(0, MOST_NAMED).join(", ")}${skipped.length > MOST_NAMED ? ", …" : ""}`;
  if (attachments.length === 0)
    throw new AgentError(
      "input",
      `${folder} holds no text to read${named && `, only: ${named}`}. Dotfiles and key files are left out.`,
    );
  if (skipped.length > 0)
    notice("input_skipped", `${folder} has ${counted(skipped.length, "file")} with no text that can be read: ${named}`);
  return attachments;
}
