import { AgentError, messageOf } from "../base/errors.ts";
import { type JsonObject, mapValues, parseJson } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { coerce } from "./coerce.ts";
import { boundedGrammar, grammarOf } from "./grammar.ts";
import { type NormalSchema, normalize } from "./normalize.ts";
import { findFaults } from "./validate.ts";

const VERDICTS = ["yes", "no"];
export const VERDICT_ORDER = "Answer yes or no.";

/**
 * Where a grammar forbids the "1042" that a model wants to write for a number, null is its next best token. So a field
 * that may be null may be written as either, and is given its type afterwards.
 */
function withEitherScalar(normal: NormalSchema): NormalSchema {
  const { types, anyOf, items, properties } = normal;
  const all = [...types, ...(anyOf ?? []).flatMap((branch) => (branch.enum ? "enum" : branch.types))];
  const isScalar = !normal.enum && all.length > 1 && all.every((type) => /^(null|integer|number|string)$/.test(type));
  if (isScalar && all.includes("null"))
    return { ...normal, anyOf: undefined, types: [all.includes("number") ? "number" : "integer", "string", "null"] };
  return {
    ...normal,
    items: items && withEitherScalar(items),
    properties: properties && mapValues(properties, withEitherScalar),
  };
}

/** What `--schema` or `--choice` asks of the answer. */
export class AnswerFormat {
  /** A grammar only constrains. The model must also be told. */
  readonly instruction: string;
  readonly grammar: JsonObject;
  /** For the first try. */
  readonly lenientGrammar: JsonObject;

  private constructor(
    readonly schema: JsonObject,
    readonly choices?: string[],
    /** It is yes or no, for which one token is enough. */
    readonly isVerdict = false,
  ) {
    const { $schema: _dialect, ...shown } = schema;
    this.instruction = isVerdict
      ? VERDICT_ORDER
      : choices
        ? `Answer with exactly one of: ${choices.map((choice) => JSON.stringify(choice)).join(", ")}`
        : // Shown a schema that says nothing, a small model writes a fuller schema.
          Bun.deepEquals(shown, { type: "object" })
          ? "Answer with only a JSON object."
          : `Answer with only JSON that fits this schema: ${JSON.stringify(shown)}`;
    this.grammar = boundedGrammar((depth) => grammarOf(normalize(schema), depth));
    this.lenientGrammar = boundedGrammar((depth) => grammarOf(withEitherScalar(normalize(schema)), depth));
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
    // Some engines ignore the grammar, and their models put JSON in a fence.
    const bare = text.trim().replace(/^```\w*\s*([\s\S]*?)\s*```$/, "$1");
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
