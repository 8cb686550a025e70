import { AgentError } from "../../base/errors.ts";
import { isObject, mapValues, objectIn, parseJson } from "../../base/json.ts";
import { checkConfig } from "../../config/check.ts";
import type { Config } from "../../config/schema.ts";
import { readText } from "../../system/files.ts";
import { type Entry, FORMAT_VERSION, type Header, type Opening, recordedPart } from "./format.ts";

export interface RecordedRun {
  opening?: Opening;
  entries: Entry[];
  end?: Extract<Entry, { type: "end" }>;
}

export interface Recording {
  header: Header;
  runs: RecordedRun[];
  /** Why it cannot be replayed, though its whole lines can be shown. */
  torn?: AgentError;
}

/** What each kind of line must hold. */
const NEEDED: Record<Entry["type"], string[]> = {
  input: ["input", "history", "model", "toolsets", "plugins", "notices"],
  request: ["n", "request"],
  call: ["n", "call"],
  question: ["n", "question"],
  reply: ["n", "reply"],
  result: ["n"],
  answer: ["n"],
  tools: ["server", "tools"],
  end: ["result", "callMs"],
  printed: ["line"],
};

export const HEADER_START = '{"type":"recording"';

function isEntry(value: unknown): value is Entry & { run: number } {
  if (!isObject(value) || !Number.isInteger(value.run) || !Object.hasOwn(NEEDED, String(value.type))) return false;
  return NEEDED[value.type as Entry["type"]].every((key) => value[key] !== undefined && value[key] !== null);
}

/** Version 1 knew a technique that did nothing, and had another name for a token's alternatives. */
function upgrade({ flags, files }: Header, entries: Entry[]): void {
  for (const config of [flags, files].filter((config) => Array.isArray(config?.without)))
    config.without = config.without?.filter((name: string) => name !== "doubt");
  for (const token of entries.flatMap((entry) => (entry.type === "reply" && entry.reply?.tokens) || []))
    token.alternatives = Reflect.get(token, "rivals") ?? [];
}

const checkedPart = (config: unknown, path: string): Config =>
  checkConfig(recordedPart(objectIn(config)), path) as Config;

export async function readRecording(path: string): Promise<Recording> {
  const refusal = (reason: string): AgentError => new AgentError("input", `${path} ${reason}`);
  const torn = (where: string): AgentError =>
    refusal(`is torn: it ends ${where}, as after a kill. To see what it holds: agent replay ${path} --show`);
  const [first = "", ...lines] = (await readText(path, "input")).split(/[\r\n]+/).filter((line) => line.trim());
  const header = parseJson(first);
  if (header === undefined && lines.length === 0 && first.startsWith(HEADER_START))
    throw refusal("is torn: it ends inside its first line.");
  if (!isObject(header) || header.type !== "recording" || typeof header.v !== "number")
    throw refusal(
      `is ${first ? "no recording" : "empty, and no recording"}. To make one: agent --record FILE "your prompt"`,
    );
  if (header.v > FORMAT_VERSION)
    throw refusal(`was recorded by a newer agent, in version ${header.v} of the format. Update agent to replay it.`);

  const values = lines.map(parseJson);
  const isCut = values.length > 0 && values.at(-1) === undefined;
  if (isCut) values.pop();
  const damaged = values.findIndex((value) => !isEntry(value));
  if (damaged >= 0) throw refusal(`is damaged: its line ${damaged + 2} is no whole entry of a recording.`);
  if (header.v === 1) upgrade(header as unknown as Header, values as Entry[]);
  const byRun = Map.groupBy(values.filter(isEntry), ({ run }) => run);
  const runs = [...byRun]
    .sort(([a], [b]) => a - b)
    .map(([, entries]) => ({
      entries,
      opening: entries.find((entry) => entry.type === "input"),
      end: entries.find((entry) => entry.type === "end"),
    }));
  for (const { opening } of runs) if (opening?.settings) opening.settings = checkedPart(opening.settings, path);
  const isWhole = byRun.get(1)?.some(({ type }) => type === "end");
  const settings = mapValues({ flags: header.flags, files: header.files }, (config) => checkedPart(config, path));
  return {
    header: { ...header, ...settings } as unknown as Header,
    runs,
    torn: isCut ? torn(`inside its line ${lines.length + 1}`) : isWhole ? undefined : torn("before the run does"),
  };
}
