import type { Attachment, Input } from "../core/messages.ts";
import type { RunContext } from "../core/run-context.ts";
import { taskOf } from "../core/task.ts";

const PAGE = /^\s*(<\?xml[^>]*>\s*)?(<!--[\s\S]*?-->\s*)*<(!doctype html|html)[\s>]/i;
/** A hint only, since the markup holds the text too. */
const ABOUT_MARKUP = /<\w+|(?<!\.)\b(html|markup|tags?|css)\b/i;
/** A shorter page costs less to read than to ask about. */
const SHORTEST_CONVERTED_TOKENS = 400;

const isPage = ({ name, text }: Attachment): boolean => /\.x?html?$/i.test(name) || PAGE.test(text.slice(0, 2000));

/** A web page as its text, which is a fraction of its tokens, if the model is sure that the prompt needs no more. */
export async function withoutMarkup(context: RunContext, input: Input): Promise<Input> {
  const { run, meter, settings } = context;
  const pages = input.attachments.filter(isPage);
  const tokens = pages.reduce((sum, { text }) => sum + meter.text(text), 0);
  if (tokens < SHORTEST_CONVERTED_TOKENS || ABOUT_MARKUP.test(input.prompt)) return input;
  const scope = settings.overflow === "auto" ? (await taskOf(context, "text", input.prompt)).scope : undefined;
  const onlyReads = /^(search|pick|combine)$/.test(settings.overflow) || (scope && scope !== "rewrite");
  if (!onlyReads) return input;
  const { compile } = await import("html-to-text");
  const convert = compile({
    wordwrap: false,
    baseElements: { selectors: ["html"] },
    limits: { maxInputLength: 0, maxDepth: 1000 },
    selectors: [
      { selector: "a", options: { ignoreHref: scope === "overview" } },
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
