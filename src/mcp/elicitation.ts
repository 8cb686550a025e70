import type { ElicitResult } from "@modelcontextprotocol/client";
import { isObject, type JsonObject } from "../base/json.ts";
import type { CallOptions } from "../core/tools.ts";
import { coerce } from "../schema/coerce.ts";
import { describeSchema } from "../schema/lower.ts";
import { type NormalSchema, normalizeArguments } from "../schema/normalize.ts";
import { findFaults } from "../schema/validate.ts";

const MAX_TRIES = 3;

function typed(answer: string, shape: NormalSchema): unknown {
  if (shape.types.includes("boolean") && /^(y|yes|n|no)$/i.test(answer)) return /^y/i.test(answer);
  return coerce(shape.types.includes("array") ? answer.split(/\s*,\s*/) : answer, shape);
}

/** Puts a server's form to the person, a field at a time. With nobody there it is declined. */
export async function fillForm(
  server: string,
  message: string,
  schema: JsonObject,
  ask: CallOptions["ask"],
): Promise<ElicitResult> {
  const consent = await ask({
    message: `The server "${server}" asks:\n  ${message.replaceAll("\n", "\n  ")}\nGo on?`,
    choices: ["yes", "no"],
  });
  if (consent !== "yes") return { action: "decline" };
  const { properties = {}, required } = normalizeArguments(schema);
  const content: JsonObject = {};
  for (const [key, shape] of Object.entries(properties)) {
    const own = isObject(schema.properties) ? schema.properties[key] : {};
    const mayBeEmpty = !required.includes(key) || shape.keywords.default !== undefined;
    const options = (shape.items ?? shape).enum?.join(" / ");
    const about = [describeSchema(shape), options, mayBeEmpty && "Enter skips it"].filter(Boolean).join("; ");
    let fault = "";
    for (let tries = 0; !Object.hasOwn(content, key); tries++) {
      const answer =
        tries < MAX_TRIES ? await ask({ message: `${fault}${key}${about ? ` (${about})` : ""}:` }) : undefined;
      if (answer === undefined) return { action: "cancel" };
      if (answer === "" && mayBeEmpty) break;
      const field = answer === "" ? {} : { [key]: typed(answer, shape) };
      const [found] = findFaults({ properties: { [key]: own }, required: [key] }, field);
      if (found) fault = `${found}\n`;
      else Object.assign(content, field);
    }
  }
  return { action: "accept", content: content as ElicitResult["content"] };
}
