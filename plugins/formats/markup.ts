// A web page, subtitles and a diff hold much that most prompts do not need. What goes depends on the prompt.
import { type Attachment, type Context, type Input, rank, type Scope, shorten } from "#plugin-api";
import { isDiff, withoutGenerated } from "./diff.ts";
import { cuesOf, isSubtitles, runningText } from "./subtitles.ts";

const PAGE = /^\s*(<\?xml[^>]*>\s*)?(<!--[\s\S]*?-->\s*)*<(!doctype html|html)[\s>]/i;
/** A hint only, since the markup holds the text too. */
const ABOUT_MARKUP = /<\w+|(?<!\.)\b(html|markup|tags?|css)\b/i;
/** A shorter file costs less to read than to ask about. */
const SHORTEST_CONVERTED_TOKENS = 400;
/** An element with less of a page's text is a teaser, and not its article. */
const LEAST_ARTICLE_SHARE = 0.2;
const MOST_OUTSIDE_LINES = 3;

const isPage = ({ name, text }: Attachment): boolean => /\.x?html?$/i.test(name) || PAGE.test(text.slice(0, 2000));

/** For one fact, the lines around the article that match the question best come along: a phone number is in the footer. */
async function textOfPage(html: string, prompt: string, scope: Scope, signal: AbortSignal): Promise<string> {
  const { textOfHtml } = await import("./html.ts");
  const options = { hasGrids: true, hasAddresses: scope !== "overview" };
  const whole = textOfHtml(html, options);
  const within = /<main[\s>]/i.test(html) ? "main" : /<article[\s>]/i.test(html) ? "article" : "[role=main]";
  const article = scope === "fact" || scope === "overview" ? textOfHtml(html, { ...options, within }) : "";
  if (article.length < whole.length * LEAST_ARTICLE_SHARE) return whole;
  if (scope === "overview") return article;
  const inside = new Set(article.split("\n"));
  const best = (await rank(whole.split("\n"), String, prompt, signal)).slice(0, MOST_OUTSIDE_LINES);
  return [article, ...best.flatMap(({ item, score }) => (score > 0 && !inside.has(item) ? item : []))].join("\n\n");
}

function asDiff(ctx: Context, attachment: Attachment, prompt: string): Attachment {
  const { text, names } = withoutGenerated(attachment.text, (name) =>
    prompt.toLowerCase().includes(name.toLowerCase()),
  );
  if (names.length === 0) return { ...attachment, kind: attachment.kind ?? "diff" };
  const named = shorten([...new Set(names)].join(", "), 200);
  ctx.notice(
    `Of these generated files, the model gets only the names: ${named}. To send one, name it in the prompt.`,
    "input_skipped",
  );
  return { ...attachment, text, kind: "document" };
}

export async function withoutMarkup({ prompt, attachments }: Input, ctx: Context): Promise<Attachment[]> {
  const isMarkedUp = (one: Attachment): boolean =>
    !one.kind && (isSubtitles(one.text) || (isPage(one) && !ABOUT_MARKUP.test(prompt)));
  const marked = new Set(attachments.filter(isMarkedUp));
  const tokens = [...marked].reduce((sum, { text }) => sum + ctx.countTokens(text), 0);
  const needed = tokens >= SHORTEST_CONVERTED_TOKENS ? await ctx.scopeOf(prompt) : undefined;
  // A rewrite needs every tag and every time.
  const scope = needed === "rewrite" ? undefined : needed;
  const all: Attachment[] = [];
  for (const one of attachments)
    if (!marked.has(one)) all.push(isDiff(one.text) ? asDiff(ctx, one, prompt) : one);
    else if (isSubtitles(one.text)) {
      const cues = cuesOf(one.text);
      const asItCame = { times: cues.map(({ offset, time }): [number, string] => [offset, time]) };
      all.push({ ...one, kind: "subtitles", ...(scope && cues.length > 0 ? runningText(cues) : asItCame) });
    } else
      all.push(scope ? { ...one, kind: "document", text: await textOfPage(one.text, prompt, scope, ctx.signal) } : one);
  const pages = [...marked].filter(({ text }) => !isSubtitles(text));
  if (scope && pages.length > 0) {
    const names = pages.length > 3 ? `${pages.length} files` : pages.map(({ name }) => name).join(", ");
    const what = scope === "fact" || scope === "overview" ? "main text" : "text";
    ctx.notice(
      `The model gets the ${what} of ${names}, and not the markup. To keep all, say "markup" in the prompt.`,
      "input_converted",
    );
  }
  return all;
}
