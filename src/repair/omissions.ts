import { scalarsIn } from "../core/json.ts";
import type { ModelCall } from "../core/messages.ts";
import { argumentsShape, type Shape } from "../core/schema/shape.ts";
import type { Tool } from "../core/tools.ts";

/** An optional argument that a call lacks, and the values for it that the request names and the call does not use. */
export interface Omission {
  key: string;
  values: unknown[];
}

const wordsIn = (text: string): string =>
  ` ${text
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join(" ")} `;
const numbersIn = (text: string): number[] =>
  (text.match(/(?<![\w.,-])\d+(\.\d+)?(?![\w%]|[.,]\d)/g) ?? []).map(Number);

function unusedValues(shape: Shape, asked: string, used: string): unknown[] {
  const isUnused = (option: unknown): boolean =>
    wordsIn(asked).includes(wordsIn(String(option))) && !wordsIn(used).includes(wordsIn(String(option)));
  if (shape.enum) return shape.enum.filter(isUnused);
  const isNumeric = shape.types.includes("number") || shape.types.includes("integer");
  return isNumeric ? numbersIn(asked).filter((number) => !numbersIn(used).includes(number)) : [];
}

/** The omission, if exactly one argument could take what the request has left over. */
export function findOmission(call: ModelCall, tool: Tool, asked: string): Omission | undefined {
  const { properties = {}, required } = argumentsShape(tool.inputSchema);
  const used = scalarsIn(call.arguments).join(" ");
  const [omission, ...others] = Object.entries(properties)
    .filter(([key]) => !Object.hasOwn(call.arguments, key) && !required.includes(key))
    .map(([key, shape]) => ({
      key,
      values: unusedValues(shape, asked, used).filter((value) => value !== shape.keywords.default),
    }))
    .filter(({ values }) => values.length > 0);
  return others.length === 0 ? omission : undefined;
}

/** The tool with that argument required, so that a grammar makes the model choose a value for it. */
export const requiring = (tool: Tool, { key }: Omission): Tool => ({
  ...tool,
  inputSchema: { ...tool.inputSchema, required: [...argumentsShape(tool.inputSchema).required, key] },
});
