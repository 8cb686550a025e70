import { AgentError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { rank } from "../../base/rank.ts";
import { onlyLookalike } from "../../base/text.ts";
import type { Input } from "../../core/messages.ts";
import type { AnswerFormat } from "../../schema/answer-format.ts";
import { asText, type Example, toExamples } from "./read.ts";

/** Each is for the examples that every prompt has, and again for those near a record. */
const MOST = { fixed: 24, near: 8, characters: 3000 };
/** Longer material stays attached, where it can be searched or folded. */
const LONGEST_INLINE = 8000;

function withinSize(examples: Example[], most: number): Example[] {
  let size = 0;
  return examples.slice(0, most).filter((example, at) => {
    size += JSON.stringify(example).length;
    return size <= MOST.characters || at === 0;
  });
}

function show(fields: JsonObject, columns: string[]): string {
  const present = columns.filter((name) => Object.hasOwn(fields, name));
  return present.map((name) => (columns.length > 1 ? `${name}: ` : "") + asText(fields[name])).join("\n");
}

const pair = (input: string, answer = ""): string => `Input: ${input}\nAnswer: ${answer}`.trimEnd();

/** Puts examples into prompts. What all records share comes first, so that the server's cache holds it. */
export class Teacher {
  readonly #columns: string[];
  readonly #fixed: Example[];
  readonly #others: Example[];
  readonly #all: Example[];
  #hasTaught = false;

  constructor(
    rows: JsonObject[],
    private readonly format?: AnswerFormat,
  ) {
    const all = toExamples(rows, format);
    const isFew = withinSize(all, MOST.fixed).length === all.length;
    // One of each choice shows what its word means, even where a record has no word of any example.
    const firsts = [...Map.groupBy(all, ({ answer }) => answer).values()].flatMap((group) => group.slice(0, 1));
    this.#fixed = isFew ? all : withinSize(firsts, format?.choices ? MOST.fixed : 2);
    this.#all = all;
    this.#others = isFew ? [] : all;
    this.#columns = [...new Set(all.flatMap(({ input }) => Object.keys(input)))];
  }

  /** The record is `fields`, or else stdin, or else the prompt itself. */
  async teach({ prompt, attachments }: Input, fields: JsonObject | undefined, signal: AbortSignal): Promise<Input> {
    const isBare = !fields && attachments.length === 0;
    const stdin = attachments.find(({ name, text }) => name === "stdin" && text && text.length <= LONGEST_INLINE);
    const [columns, record] = fields ? this.#align(fields) : [this.#columns, isBare ? prompt : stdin?.text.trim()];
    this.#hasTaught = true;
    const query = record ?? attachments.map(({ text }) => text.slice(0, LONGEST_INLINE)).join("\n");
    const ranked = await rank(this.#others, ({ input }) => Object.values(input).map(asText).join(" "), query, signal);
    const near = withinSize(
      ranked.flatMap(({ item, score }) => (score > 0 ? item : [])),
      MOST.near,
    );
    const pairs = [...this.#fixed, ...near.toReversed()].map(({ input, answer }) => pair(show(input, columns), answer));
    const last = record === undefined ? "Now answer for the attached input." : pair(record);
    return {
      prompt: [!isBare && prompt, this.format?.instruction, "Examples:", ...pairs, last].filter(Boolean).join("\n\n"),
      attachments: attachments.filter((attachment) => fields || attachment !== stdin),
    };
  }

  /** The columns that the record shares with the examples, and the record in those alone. */
  #align(fields: JsonObject): [columns: string[], record: string] {
    const names = Object.keys(fields);
    const renamed = Object.fromEntries(names.map((name) => [onlyLookalike(name, this.#columns) ?? name, fields[name]]));
    const shared = this.#columns.filter((name) => Object.hasOwn(renamed, name));
    // A shared id says nothing of a record whose text is under another name.
    const leavesOutText = shared.length < names.length && this.#wordsIn(shared) * 2 <= this.#wordsIn(this.#columns);
    if (shared.length > 0 && !leavesOutText) return [shared, show(renamed, shared)];
    if (names.length === 1) return [this.#columns, show(fields, names)];
    const sharing = shared.length > 0 ? `only ${shared.join(", ")}` : "none";
    const advice = "Rename a column, or name the one to use in the prompt, as {{field}}.";
    // If not even the first record fits, the batch is set up wrongly, and stops.
    throw new AgentError(
      this.#hasTaught ? "input" : "config",
      `Its fields (${names.join(", ")}) have ${sharing} in common with the examples' (${this.#columns.join(", ")}). ${advice}`,
    );
  }

  #wordsIn(columns: string[]): number {
    const texts = this.#all.slice(0, MOST.fixed).flatMap(({ input }) => columns.flatMap((name) => input[name] ?? []));
    return (
      texts
        .map(asText)
        .join(" ")
        .match(/\p{sc=Han}|[^\s\p{sc=Han}]+/gu)?.length ?? 0
    );
  }
}
