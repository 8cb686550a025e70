import type { JsonObject } from "../base/json.ts";

export interface Image {
  /** Base64, with no `data:` prefix. */
  data: string;
  mimeType: string;
}

/** A call as the model wrote it. */
export interface ModelCall {
  id: string;
  name: string;
  arguments: JsonObject;
}

/** The same before the run has given it an id. */
export type WrittenCall = Omit<ModelCall, "id"> & { id?: string };

export type Message =
  | { role: "system"; text: string }
  | { role: "user"; text: string; images?: Image[] }
  | { role: "assistant"; text: string; thinking?: string; calls?: ModelCall[] }
  | { role: "tool"; text: string; images?: Image[]; callId: string; name: string; isError?: boolean };

/** Material for the prompt: stdin, a file or a resource. */
export interface Attachment {
  /** `stdin`, a path or a URI. */
  name: string;
  text: string;
  images?: Image[];
  /** What it is known to be. A `document` is a text that was taken out of another form, and has no lines of its own. */
  kind?: "document" | "mail" | "sheet" | "subtitles" | "diff";
  /** The file that it is a part of, where `name` says more. */
  file?: string;
  sheet?: string;
  /** A form feed stands between each two of its pages. */
  hasPages?: boolean;
  /** The same for slides. */
  hasSlides?: boolean;
  /** Of a sheet: the same CSV for queries, with every digit of each number and with ISO dates. */
  values?: string;
  /** Of a sheet: its comments and text boxes, and what is left out of it. The model reads them below the text. */
  notes?: string;
  /** When the file was last changed, where that tells it from the others. */
  date?: string;
  /** Of a table: the lines that name its columns. Each part of a long one repeats them. */
  header?: string;
  /** Of a record of a batch: what `{{field}}` can take. */
  fields?: JsonObject;
  /** Of subtitles: where in the text each cue starts. */
  times?: [offset: number, time: string][];
}

export interface Input {
  prompt: string;
  attachments: Attachment[];
}

/** Shown an empty `<input>`, a small model fills it in. Told to refuse, it also refuses a prompt that needs no input. */
const NOTHING_ATTACHED =
  "(Nothing is attached: the input is empty. If you were meant to read something, tell me that it is missing.)";

function quote({ name, text, date, notes }: Attachment): string {
  const label = `${name === "stdin" ? "" : ` name=${JSON.stringify(name)}`}${date ? ` modified="${date}"` : ""}`;
  return `<input${label}>\n${text.trimEnd() || "(The input is empty.)"}\n${notes ? `\n${notes}\n` : ""}</input>`;
}

/**
 * The instruction comes after the material, where a small model still remembers it. In a batch it comes first, so that
 * every record's prompt starts the same and Ollama's cache holds.
 */
export function userMessage({ prompt, attachments }: Input, isRecord = false): Message {
  const images = attachments.flatMap((attachment) => attachment.images ?? []);
  const texts = attachments.filter(({ text, images }) => text !== "" || !images?.length);
  if (prompt && texts.length > 0 && images.length === 0 && texts.every(({ text }) => !text.trim()))
    return { role: "user", text: `${prompt}\n\n${NOTHING_ATTACHED}` };
  const isPromptItself = prompt === "" && texts.length === 1;
  const parts = isPromptItself
    ? texts.map(({ text }) => text.trimEnd())
    : texts.map(quote).toSpliced(isRecord ? 0 : texts.length, 0, prompt);
  return { role: "user", text: parts.join("\n\n").trimEnd(), ...(images.length > 0 && { images }) };
}
