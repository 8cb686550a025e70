import { earlierParts } from "../../../plugins/formats/earlier-parts.ts";
import type { Attachment } from "../../core/messages.ts";
import { recordsOfText } from "../../input/file-records.ts";
import type { RecordFormat } from "../../input/records.ts";
import { OutFile } from "./out-file.ts";

/** A batch that 0.3.0 began on a piped document goes on with the text that it made, since `out` holds the records of that. */
export async function textToResume(out: string, part: Attachment, format: RecordFormat): Promise<string> {
  const makeEarlier = earlierParts.get(part);
  const stored = await OutFile.inputsIn(out);
  async function fits(text: string): Promise<boolean> {
    const records = recordsOfText(text, { ...format, onLayout: undefined, onOpening: undefined });
    const all = await Array.fromAsync(records).catch(() => []);
    return all.filter(({ line, input }) => stored.get(line) === JSON.stringify(input)).length === stored.size;
  }
  if (!makeEarlier || stored.size === 0 || (await fits(part.text))) return part.text;
  const [earlier = part] = await makeEarlier();
  return (await fits(earlier.text)) ? earlier.text : part.text;
}
