import { AgentError } from "../../base/errors.ts";
import { isObject, type JsonObject, mapValues } from "../../base/json.ts";
import { suggestion } from "../../base/text.ts";

const FORMS = {
  string: [/^/, "a text"],
  number: [/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i, "a number"],
  integer: [/^[+-]?\d+$/, "a whole number"],
  boolean: [/^(true|false)$/, "true or false"],
} as const;
const KEYS = ["type", "description", "default", "choices"];

export interface Parameter {
  type: keyof typeof FORMS;
  description?: string;
  /** Without one, the parameter must be given. */
  default?: string;
  choices?: string[];
}

export type Parameters = Record<string, Parameter>;

const isScalar = (value: unknown): boolean => value !== null && !isObject(value) && !Array.isArray(value);

function misfit({ type, choices }: Parameter, value: unknown): string | undefined {
  const [form, wanted] = FORMS[type];
  const text = String(value);
  if (!isScalar(value) || !form.test(text)) return `takes ${wanted}, not ${JSON.stringify(value)}.`;
  if (choices && !choices.includes(text))
    return `takes ${choices.join(", ")}, not "${text}".${suggestion(text, choices)}`;
  return undefined;
}

function toParameter(written: unknown, name: string, path: string): Parameter {
  function refuse(reason: string): never {
    throw new AgentError("config", `${path}: parameters.${name}: ${reason}`);
  }
  if (!/^[A-Za-z][\w-]*$/.test(name))
    refuse("a name has only ASCII letters, digits and dashes, and starts with a letter.");
  const entry = written ?? {};
  if (!isObject(entry)) refuse("expected an object, such as { type: string, default: German }.");
  const stray = Object.keys(entry).find((key) => !KEYS.includes(key));
  if (stray) refuse(`unknown key ${stray}.${suggestion(stray, KEYS)} A parameter has: ${KEYS.join(", ")}.`);
  const { type = "string", description, choices } = entry;
  if (!Object.hasOwn(FORMS, String(type))) refuse(`its type is one of ${Object.keys(FORMS).join(", ")}, not ${type}.`);
  if (choices !== undefined && !(Array.isArray(choices) && choices.length > 0)) refuse("its choices are a list.");
  const parameter = {
    type,
    description: description && String(description),
    choices: choices?.map(String),
  } as Parameter;
  const fallback = entry.default ?? (type === "boolean" ? false : undefined);
  for (const value of [...(choices ?? []), ...(fallback === undefined ? [] : [fallback])]) {
    const fault = misfit(parameter, value);
    if (fault) refuse(`it ${fault}`);
  }
  return { ...parameter, default: fallback?.toString() };
}

export function readParameters(written: unknown, path: string): Parameters {
  if (!isObject(written)) throw new AgentError("config", `${path}: parameters: expected each under its name.`);
  return mapValues(written, (entry, name) => toParameter(entry, name, path));
}

/** Each parameter's text. `dashes` goes before a name in a message. */
export function valuesOf(parameters: Parameters, given: JsonObject, dashes = ""): Record<string, string> {
  const names = Object.keys(parameters);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new AgentError("usage", `The script has no parameter ${unknown}.${suggestion(unknown, names)}`);
  return mapValues(parameters, (parameter, name) => {
    const value = (Object.hasOwn(given, name) ? given[name] : undefined) ?? parameter.default;
    const about = parameter.choices?.join(", ") ?? parameter.description ?? FORMS[parameter.type][1];
    if (value === undefined) throw new AgentError("usage", `The script needs ${dashes}${name}: ${about}`);
    const fault = misfit(parameter, value);
    if (fault) throw new AgentError("usage", `${dashes}${name} ${fault}`);
    return String(value);
  });
}

export function parameterSchema({ type, description, default: fallback, choices }: Parameter): JsonObject {
  const typed = (text: string): unknown =>
    type === "string" ? text : type === "boolean" ? text === "true" : Number(text);
  return { type, description, default: fallback && typed(fallback), enum: choices?.map(typed) };
}
