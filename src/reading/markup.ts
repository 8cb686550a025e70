import type { Attachment, Input } from "../core/messages.ts";
import type { RunContext } from "../core/run-context.ts";

const PAGE = /^\s*(<\?xml[^>]*>\s*)?(<!--[\s\S]*?-->\s*)*<(!doctype html|html)[\s>]/i;
const ABOUT_MARKUP =
  /<\w+|\b(html|markup|tags?|css|scripts?|javascript|attributes?|elements?|selectors?|xpath|dom|source code|meta|seo|accessib\w+|template)\b/i;

const isPage = ({ name, text }: Attachment): boolean => /\.x?html?$/i.test(name) || PAGE.test(text.slice(0, 2000));

/** A web page as its text, which is a fraction of its tokens, unless the prompt is about the markup. */
export async function withoutMarkup({ run }: RunContext, input: Input): Promise<Input> {
  const pages = input.attachments.filter(isPage);
  if (pages.length === 0 || ABOUT_MARKUP.test(input.prompt.replace(/\S+\.x?html?\b|\bhtml (page|file|document)/gi, "")))
    return input;
  const { compile } = await import("html-to-text");
  const convert = compile({
    wordwrap: false,
    baseElements: { selectors: ["html"] },
    limits: { maxInputLength: 0, maxDepth: 1000 },
    selectors: [
      { selector: "a", options: { ignoreHref: !/\b(links?|urls?|hrefs?)\b/i.test(input.prompt) } },
      { selector: "img", format: "skip" },
      { selector: "svg", format: "skip" },
      { selector: "title", format: "paragraph" },
      { selector: "table", format: "dataTable", options: { uppercaseHeaderCells: false, maxColumnWidth: 1000 } },
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
    ],
  });
  const names = pages.length > 3 ? `${pages.length} files` : pages.map(({ name }) => name).join(", ");
  run.notice(
    "input_converted",
    `The model gets the text of ${names}, and not the markup. To keep that, say "markup" in the prompt.`,
  );
  const attachments = input.attachments.map((one) => (pages.includes(one) ? { ...one, text: convert(one.text) } : one));
  return { ...input, attachments };
}
