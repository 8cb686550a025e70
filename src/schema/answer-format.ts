import { withoutFence } from "../base/code-block.ts";
import { AgentError, messageOf } from "../base/errors.ts";
import { type JsonObject, parseJson } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { jsonIn } from "../base/written-json.ts";
import { coerce } from "./coerce.ts";
import { boundedGrammar, grammarOf } from "./grammar.ts";
import { type NormalSchema, normalize } from "./normalize.ts";
import { findFaults } from "./validate.ts";

const VERDICTS = ["yes", "no"];
export const VERDICT_ORDER = "Answer yes or no.";

const NULL_ORDER = "A value that the input does not state is null: never guess one.";

const mayBeNull = ({ types, anyOf = [] }: NormalSchema): boolean => types.includes("null") || anyOf.some(mayBeNull);

/** The fields that may be null. */
const nullableIn = ({ properties = {} }: NormalSchema): string[] =>
  Object.entries(properties).flatMap(([key, field]) => (mayBeNull(field) ? key : []));

/** What `--schema` or `--choice` asks of the answer. */
export class AnswerFormat {
  /** A grammar only constrains. The model must also be told. */
  readonly instruction: string;
  readonly grammar: JsonObject;

  private constructor(
    readonly schema: JsonObject,
    readonly choices?: string[],
    /** It is yes or no, for which one token is enough. */
    readonly isVerdict = false,
  ) {
    // A grammar puts optional keys last, and a model that has started with another key then ends without them.
    const normal = normalize(schema);
    const nullable = nullableIn(normal);
    const required = [...new Set([...nullable, ...normal.required])];
    const { $schema: _dialect, ...shown }: JsonObject = { ...schema, ...(nullable.length > 0 && { required }) };
    this.instruction = isVerdict
      ? VERDICT_ORDER
      : choices
        ? `Answer with exactly one of: ${choices.map((choice) => JSON.stringify(choice)).join(", ")}`
        : // Shown a schema that says nothing, a small model writes a fuller schema.
          Bun.deepEquals(shown, { type: "object" })
          ? "Answer with only a JSON object."
          : `Answer with only JSON that fits this schema: ${JSON.stringify(shown)}${nullable.length > 0 ? `\n${NULL_ORDER}` : ""}`;
    this.grammar = boundedGrammar((depth) => grammarOf(normalize(shown), depth));
  }

  static of({
    schema,
    choice,
    isVerdict,
  }: {
    schema?: JsonObject;
    choice?: string[];
    isVerdict?: boolean;
  }): AnswerFormat | undefined {
    if (isVerdict) return new AnswerFormat({ type: "string", enum: VERDICTS }, VERDICTS, true);
    return choice ? new AnswerFormat({ type: "string", enum: choice }, choice) : schema && new AnswerFormat(schema);
  }

  /** The answer as data and as it is printed, or what is wrong with it. */
  read(text: string): { data: unknown; text: string } | { faults: string[] } {
    const bare = jsonIn(text) ?? withoutFence(text.trim());
    const parsed = parseJson(bare);
    if (parsed === undefined && !this.choices) return { faults: [`It is not JSON: ${shorten(bare, 80)}`] };
    const word = typeof parsed === "string" ? parsed : bare.replace(/\.$/, "");
    const data = coerce(this.choices ? word : parsed, normalize(this.schema));
    const faults = this.#faultsOf(data);
    return faults.length > 0 ? { faults } : { data, text: this.choices ? String(data) : JSON.stringify(data) };
  }

  /** What the model is told of an answer that does not fit. */
  correction(faults: string[]): string {
    return ["That is not valid:", ...faults, this.instruction].join("\n");
  }

  failure(tries: number, faults: string[]): AgentError {
    const last = `The last one's faults:\n${faults.join("\n")}`;
    return new AgentError("answer_invalid", `No answer fitted in ${tries} tries. ${last}`);
  }

  #faultsOf(data: unknown): string[] {
    try {
      return findFaults(this.schema, data);
    } catch (error) {
      throw new AgentError("config", `The answer's schema cannot be used: ${messageOf(error).split("\n")[0]}`);
    }
  }
}
