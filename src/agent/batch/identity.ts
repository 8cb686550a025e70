// How a batch's `--out` file knows what was asked. Its hashes are made of these.

import { earlierParts } from "../../../plugins/formats/earlier-parts.ts";
import type { Attachment } from "../../core/messages.ts";
import { origins } from "../../input/file-reading.ts";

export interface Identity {
  now: unknown;
  /** As earlier releases had it, the likeliest first. These cost time, so they are made only if a stored hash is not of `now`. */
  earlier(): AsyncIterable<unknown>;
}

/** A converted file counts by its bytes, so that a better converter does not make it another file. */
export async function storedForm(attachments: Attachment[]): Promise<unknown[]> {
  const forms: unknown[] = [];
  for (const attachment of attachments) {
    const origin = origins.get(attachment);
    if (!origin) forms.push(plainForm(attachment));
    else if (origin.isFirst)
      forms.push({ name: origin.name, bytes: Bun.SHA256.hash(await origin.blob.bytes(), "hex") });
  }
  return forms;
}

function plainForm(attachment: Attachment): Attachment {
  const { kind: _kind, date: _date, file: _file, sheet: _sheet, values: _values, notes: _notes, ...plain } = attachment;
  return plain;
}

/** Up to 0.3.0 a file counted by its text, and a PDF or a mail by the text that 0.1.0 made of it. */
export async function earlierForm(attachments: Attachment[]): Promise<Attachment[]> {
  const forms: Attachment[] = [];
  for (const attachment of attachments) forms.push(...((await earlierParts.get(attachment)?.()) ?? [attachment]));
  return forms.map(plainForm);
}
