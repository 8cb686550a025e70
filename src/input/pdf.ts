import { extractFormFields, extractText, getDocumentProxy } from "unpdf";
import { AgentError, messageOf } from "../base/errors.ts";
import { counted } from "../base/text.ts";
import type { Notice } from "./text.ts";

const MOST_NAMED_PAGES = 10;

/** The text of a PDF, with a form feed after each page. */
export async function pdfText(blob: Blob, name: string, notice: Notice): Promise<string> {
  let pages: string[];
  let filled: string[];
  try {
    // Its warnings would go to stdout.
    const document = await getDocumentProxy(await blob.bytes(), { verbosity: 0 });
    try {
      pages = (await extractText(document)).text;
      // What was typed into a form is on no page.
      filled = (await extractFormFields(document)).flatMap(({ name, value }) => (value ? `${name}: ${value}\n` : []));
    } finally {
      await document.loadingTask.destroy();
    }
  } catch (error) {
    const isLocked = error instanceof Error && error.name === "PasswordException";
    throw new AgentError(
      "input",
      `${name} is a PDF that ${isLocked ? "needs a password" : `cannot be read: ${messageOf(error)}`}`,
    );
  }
  const blank = pages.flatMap((page, at) => (page.trim() ? [] : at + 1));
  if (blank.length === pages.length && filled.length === 0)
    throw new AgentError(
      "input",
      `${name} is a PDF with no text, such as a scan. Add the text first, with a program like ocrmypdf.`,
    );
  if (blank.length > 0) {
    const named = `${blank.slice(0, MOST_NAMED_PAGES).join(", ")}${blank.length > MOST_NAMED_PAGES ? ", …" : ""}`;
    notice(
      "input_skipped",
      `${name} has ${counted(blank.length, "page")} with no text, which may be scanned: ${named}.`,
    );
  }
  const text = pages.map((page) => `${page.replaceAll("\0", "").trim()}\n`).join("\f");
  return filled.length > 0 ? `${text}\nThe fields of the form:\n${filled.join("")}` : text;
}
