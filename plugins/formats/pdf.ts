import { join } from "node:path";
import { extractFormFields, getDocumentProxy } from "unpdf";
import { AgentError, type Attachment, breathe, type ConvertContext, counted, firstOf } from "#plugin-api";
import { withEarlierParts } from "./earlier-parts.ts";
import { countOf, noteLeftOut, unreadable } from "./notices.ts";
import { PageWriter } from "./pdf-layout.ts";

const MOST_NAMED_PAGES = 10;

/** Chinese, Japanese and Korean fonts name these tables. build.ts puts them in; from source, unpdf finds them itself. */
const EMBEDDED_MAPS = Bun.isStandaloneExecutable && { cMapUrl: `${join(import.meta.dir, "cmaps")}/`, cMapPacked: true };

/** Its warnings would go to stdout. */
const open = async (blob: Blob): ReturnType<typeof getDocumentProxy> =>
  getDocumentProxy(await blob.bytes(), { verbosity: 0, ...EMBEDDED_MAPS });

async function pagesWithoutLayout(blob: Blob): Promise<string[]> {
  const document = await open(blob);
  const pages: string[] = [];
  for (let number = 1; number <= document.numPages; number++) {
    const { items } = await (await document.getPage(number)).getTextContent();
    pages.push(items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join(""));
  }
  await document.loadingTask.destroy();
  return pages;
}

/** The text of a PDF, with a form feed after each page. */
export const readPdf = async (blob: Blob, ctx: ConvertContext): Promise<Attachment[]> => {
  const { name } = ctx;
  const { notice, limit, signal } = ctx;
  const pages: string[] = [];
  let filled: string[];
  limit.add(-blob.size, name);
  try {
    const document = await open(blob);
    try {
      const writer = new PageWriter();
      for (let number = 1; number <= document.numPages; number++) {
        await breathe(signal);
        const page = await document.getPage(number);
        const items = (await page.getTextContent()).items.filter((item) => "str" in item);
        // What was typed onto the page, or stuck to it as a note, is not among its items.
        const notes = (await page.getAnnotations()).flatMap(({ subtype, contentsObj }) =>
          contentsObj?.str && !/^(Link|Widget|Popup)$/.test(subtype)
            ? `\n[${subtype === "FreeText" ? "typed onto the page" : "comment"}] ${contentsObj.str.replace(/\r\n?/g, "\n")}`
            : [],
        );
        pages.push(writer.textOf(items) + notes.join(""));
        limit.add(pages.at(-1)?.length ?? 0, `What ${name} unpacks to`);
        page.cleanup();
      }
      // What was typed into a form is on no page.
      filled = (await extractFormFields(document)).flatMap(({ name, value }) => (value ? `${name}: ${value}\n` : []));
    } finally {
      await document.loadingTask.destroy();
    }
  } catch (error) {
    const isLocked = error instanceof Error && error.name === "PasswordException";
    throw isLocked
      ? new AgentError("input", `${name} is a PDF that needs a password.`)
      : unreadable(name, "a PDF", error);
  }
  const blank = pages.flatMap((page, at) => (page.trim() ? [] : at + 1));
  if (blank.length === pages.length && filled.length === 0)
    throw new AgentError(
      "input",
      `${name} is a PDF with no text, such as a scan. Add the text first, with a program like ocrmypdf.`,
    );
  if (blank.length > 0) {
    const named = firstOf(blank, MOST_NAMED_PAGES);
    notice(
      `${name} has ${counted(blank.length, "page")} with no text, which may be scanned: ${named}.`,
      "input_skipped",
    );
  }
  const raw = Buffer.from(await blob.arrayBuffer()).toString("latin1");
  noteLeftOut(ctx, { picture: countOf(raw, /\/Subtype ?\/Image\b/g) - countOf(raw, /\/SMask \d/g) });
  const form = filled.length > 0 ? `\nThe fields of the form:\n${filled.join("")}` : "";
  const whole = (texts: string[]): string =>
    texts.map((page) => `${page.replaceAll("\0", "").trim()}\n`).join("\f") + form;
  return withEarlierParts([{ name, text: whole(pages), kind: "document", hasPages: true }], async () => [
    { name, text: whole(await pagesWithoutLayout(blob)) },
  ]);
};
