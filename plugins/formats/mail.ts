// A mail as its headers and its text, followed by each attachment in its own kind.

import PostalMime, { decodeWords, type Email } from "postal-mime";
import { AgentError, type Attachment, type ConvertContext, type InputLimit, shorten } from "#plugin-api";
import { withEarlierParts } from "./earlier-parts.ts";
import { ENVELOPE } from "./mail-start.ts";
import { noteLeftOut, partName, unreadable } from "./notices.ts";

/** The others are often ten times as long as the text. */
const MAIN_HEADERS = ["from", "reply-to", "to", "cc", "bcc", "date", "subject"];
const MOST_NAMED = 3;
const STUB_FACTOR = 2;

interface MimeNode {
  contentType: { parsed: { value: string; params: { charset?: string } } };
  getTextContent(): string;
}

type Collecting = { collectAttachment(node: MimeNode, content: Uint8Array, ...more: unknown[]): void };

/** The library decodes a body by its charset, but gives an attachment's bytes without it. Only this method sees both. */
class MailParser extends (PostalMime as unknown as new (options: object) => PostalMime & Collecting) {
  override collectAttachment(node: MimeNode, content: Uint8Array, ...more: unknown[]): void {
    const { value, params } = node.contentType.parsed;
    const isEncoded = value.startsWith("text/") && !/^(utf-?8|(us-)?ascii)$/i.test(params.charset ?? "utf-8");
    super.collectAttachment(node, isEncoded ? new TextEncoder().encode(node.getTextContent()) : content, ...more);
  }
}

/** Of two forms of one text, the plain one is read, unless it is a stub that only points to the other. */
async function bodyOf({ text = "", html }: Email): Promise<string> {
  if (!html) return text;
  const { textOfHtml } = await import("./html.ts");
  const { length } = text.trim();
  return length > 0 && length * STUB_FACTOR > textOfHtml(html, { hasAddresses: false }).length
    ? text
    : textOfHtml(html);
}

async function enclosed(mail: Email, ctx: ConvertContext): Promise<Attachment[]> {
  const all: Attachment[] = [];
  let picture = 0;
  for (const [at, { filename, content, mimeType }] of mail.attachments.entries()) {
    const own = partName(ctx.name, `attachment ${filename?.replace(/\s+/g, " ") || at + 1}`);
    const parts = await ctx.convert(new Blob([content as ArrayBuffer]), own).catch((error) => {
      if (!(error instanceof AgentError && error.code === "input")) throw error;
      if (mimeType.startsWith("image/")) picture++;
      else ctx.notice(`An attachment is left out. ${error.message}`, "input_skipped");
      return [];
    });
    for (const part of parts)
      if (part.images) picture++;
      else all.push(part);
  }
  noteLeftOut(ctx, { picture });
  return all;
}

/** The first attachment has its main headers and its text as fields. */
async function readMessage(blob: Blob, ctx: ConvertContext): Promise<Attachment[]> {
  const { name } = ctx;
  const raw = Buffer.from(await blob.arrayBuffer()).toString("latin1");
  const opened = ENVELOPE.test(raw) ? raw.replace(ENVELOPE, "").replace(/^>(>*From )/gm, "$1") : raw;
  const mail = await new MailParser({ rfc822Attachments: true })
    .parse(Buffer.from(opened, "latin1"))
    .catch((error) => Promise.reject(unreadable(name, "a mail", error)));
  const body = (await bodyOf(mail)).replaceAll("\r\n", "\n").replaceAll("\0", "").trimEnd();
  const asked = ctx.prompt.toLowerCase();
  const wantsAll = asked.includes("header") || (!body && mail.attachments.length === 0);
  const isWanted = (key: string): boolean => MAIN_HEADERS.includes(key) || wantsAll || asked.includes(key);
  const headers = mail.headers.map((header) => ({ ...header, value: decodeWords(header.value).replace(/\s+/g, " ") }));
  const { kept = [], others = [] } = Object.groupBy(headers, ({ key }) => (isWanted(key) ? "kept" : "others"));
  if (others.length > 0 && ctx.isFirst) {
    const named = shorten(
      [...new Set(others.map(({ originalKey }) => originalKey))].slice(0, MOST_NAMED).join(", "),
      100,
    );
    ctx.notice(
      `Left out of ${name}: headers such as ${named}. To keep them, say "headers" in the prompt.`,
      "input_converted",
    );
  }
  const files = mail.attachments.flatMap(({ filename }) => filename?.replace(/\s+/g, " ") ?? []);
  const lines = [
    ...kept.map(({ originalKey, value }) => `${originalKey}: ${value}`),
    ...(files.length > 0 ? [`Attached: ${files.join(", ")}`] : []),
  ];
  const headerOf = (wanted: string): string => headers.find(({ key }) => key === wanted)?.value ?? "";
  const fields = {
    ...Object.fromEntries(["from", "to", "date", "subject"].map((key) => [key, headerOf(key)])),
    text: body,
  };
  return [{ name, text: `${lines.join("\n")}\n\n${body}\n`, kind: "mail", fields }, ...(await enclosed(mail, ctx))];
}

/** The messages of an mbox, each as soon as the next has begun. Their bytes stay as they are, with the envelope. */
export async function* messagesIn(bytes: AsyncIterable<Uint8Array>, limit: InputLimit): AsyncGenerator<File> {
  let count = 0;
  const messageOf = (pieces: string[]): File =>
    new File([Buffer.from(pieces.join(""), "latin1")], `message ${++count}`);
  const boundary = new RegExp(`(?<=\\n)(?=${ENVELOPE.source.slice(1)})`);
  /** An envelope and the name of the header below it may be cut by the end of a chunk. */
  const heldBack = 1000;
  let [pieces, size, tail] = [[] as string[], 0, ""];
  for await (const chunk of bytes) {
    const texts = (tail + Buffer.from(chunk).toString("latin1")).split(boundary);
    const last = texts.pop() as string;
    for (const text of texts) {
      yield messageOf([...pieces, text]);
      [pieces, size] = [[], 0];
    }
    tail = last.slice(-heldBack);
    size += pieces[pieces.push(last.slice(0, -heldBack)) - 1]?.length ?? 0;
    if (size > limit.bytes) throw limit.exceededBy("A message");
  }
  yield messageOf([...pieces, tail]);
}

const stored = (blob: Blob, { name }: ConvertContext, attachments: Attachment[]): Attachment[] =>
  withEarlierParts(attachments, async () => [{ name, text: (await blob.text()).replaceAll("\r\n", "\n") }]);

export const readMail = async (blob: Blob, ctx: ConvertContext): Promise<Attachment[]> =>
  stored(blob, ctx, await readMessage(blob, ctx));

export async function readMailbox(blob: Blob, ctx: ConvertContext): Promise<Attachment[]> {
  const messages = await Array.fromAsync(messagesIn(blob.stream(), ctx.limit));
  const all: Attachment[] = [];
  for (const [at, message] of messages.entries()) {
    const name = messages.length > 1 ? partName(ctx.name, message.name) : ctx.name;
    // What is said of the first one's headers holds for all.
    all.push(...(await readMessage(message, { ...ctx, name, isFirst: ctx.isFirst && at === 0 })));
  }
  if (all[0]) all[0].file = ctx.name;
  return stored(blob, ctx, all);
}
