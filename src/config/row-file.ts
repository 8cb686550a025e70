import { AgentError, messageOf } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { readPath } from "../input/files.ts";
import { readRecords } from "../input/records.ts";
import { type Notice, SizeLimit } from "../input/text.ts";
import { fileReadingOf } from "./file-reading.ts";

/** Every row of a file of CSV or JSON lines. One that is faulty fails them all. */
export async function readRowFile(path: string, warn: (message: string) => void): Promise<JsonObject[]> {
  const notice: Notice = (code, message) => {
    if (code === "input_damaged") throw new AgentError("input", message);
    warn(message);
  };
  const [first, other] = await readPath(path, fileReadingOf({}, { notice, signal: new AbortController().signal }));
  if (other) warn(`Only ${first?.name} is read.`);
  const text = first?.text ?? "";
  const kind = /^\s*[{[]/.test(text) ? "jsonl" : "csv";
  const rows: JsonObject[] = [];
  try {
    const records = readRecords(new Blob([text]).stream(), {
      kind,
      separator: "\n",
      limit: new SizeLimit(),
      wanted: [],
    });
    for await (const { line, input, text, fault, warning, notes = [] } of records) {
      if (!text) continue;
      if (fault || warning || !isObject(input))
        throw new Error(`Record ${line}: ${fault ?? warning ?? "It is no object."}`);
      for (const note of notes) warn(`${path}: ${note}`);
      rows.push(input);
    }
    if (rows.length === 0) throw new Error("It has no rows.");
  } catch (error) {
    throw new AgentError("input", `${path}: ${messageOf(error)}`);
  }
  return rows;
}
