// A small model that lacks a value makes one up, or gives a name where an id is wanted. These find the call that supplies it.
import { shorten } from "../../base/text.ts";
import type { Message, WrittenCall } from "../../core/messages.ts";
import type { ModelReply, ModelRequest } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { fill } from "./arguments.ts";
import { neededBy, notesOf } from "./catalogue.ts";
import { type Ask, choose } from "./choice.ts";
import { isTold } from "./history.ts";
import { wordsOf } from "./words.ts";

const MOST_SUPPLIERS = 3;
const MOST_VALUE_WORDS = 3;
const LONGEST_TASK = 1000;
const VALUE_TOKENS = 16;
const PURPOSE = /^first find the \S+ for ([^\s:]+):/;

/** What a tool's name says that it gives: the gallons of `liter_to_gallon`, the user id of `get_user_id_by_name`. */
function productOf({ name }: Tool): Set<string> {
  const words = [...wordsOf(name.replace(/^.*[_-]to[_-]|[_-](by|from|for|of|based|with)[_-].*/, ""))];
  return new Set(words.slice(words.at(-1) === "id" ? -2 : -1));
}

/** Units and currencies, such as USD, in the arguments that `asker` does not have itself. */
function codesIn(tool: Tool, asker: Tool): string {
  const notes = Object.entries(notesOf(tool)).flatMap(([key, note]) => (key in notesOf(asker) ? [] : note));
  return (
    notes
      .join(" ")
      .match(/\b[A-Z]{3}\b/g)
      ?.join(" ") ?? ""
  );
}

/** The reads that are named for what an argument asks for, as `get_zipcode` is for a zipcode, or that take its unit. */
function suppliersOf(key: string, tool: Tool, reads: Tool[]): Tool[] {
  const asked = wordsOf(`${key} ${notesOf(tool)[key]}`).difference(wordsOf(tool.name));
  const found = reads.filter(
    (read) => productOf(read).isSubsetOf(asked) || !wordsOf(codesIn(read, tool)).isDisjointFrom(asked),
  );
  return found.length <= MOST_SUPPLIERS ? found : [];
}

/** The reads of the thing that the call itself names, or else all. */
function readsAbout({ arguments: args }: WrittenCall, reads: Tool[]): Tool[] {
  const same = reads.filter((read) => neededBy(read).length > 0 && neededBy(read).every((key) => key in args));
  return same.length > 0 ? same : reads;
}

/** The tool that was put off for a lookup, if it was then never called. */
export function abandoned({ messages }: ModelRequest): string | undefined {
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const names = turn.flatMap(({ role, text }) => (role === "assistant" && PURPOSE.exec(text)?.[1]) || []);
  return names.find(
    (name) => !turn.some((result) => result.role === "tool" && result.name === name && !result.isError),
  );
}

/** Asked to review its call, a model finds nothing wrong. Asked for the one value alone, it says that it has none. */
async function isInTask(ask: Ask, { instruction = "" }: ModelRequest, note: string, value: string): Promise<boolean> {
  // A code that was copied from the task is what its writer meant.
  if (/^(?=.*\p{L})(\P{Ll}+|.*\d.*)$/u.test(value) && instruction.includes(value)) return true;
  const text = `Text: ${shorten(instruction, LONGEST_TASK)}\n\nWanted: ${note}\nGive just that value, from the text. If it is not there, say "unknown".`;
  const said = wordsOf((await ask([{ role: "user", text }], undefined, VALUE_TOKENS)).text);
  return wordsOf(value).isSubsetOf(said) && said.isSubsetOf(wordsOf(`${value} ${note} is the`));
}

/** A read to make ahead of the step, for an argument whose value nobody has told. It is tried once for each. */
export async function lookupFor(
  ask: Ask,
  request: ModelRequest,
  steps: Message[],
  { calls: [call] }: ModelReply,
): Promise<ModelReply | undefined> {
  const { tools, messages } = request;
  const tool = tools.find(({ name }) => name === call?.name);
  if (!call || !tool) return undefined;
  const reads = tools.filter((other) => other.annotations.readOnlyHint && other !== tool);
  const prompt = messages.findLast(({ role }) => role === "user");
  const found = wordsOf(
    messages.flatMap((one) => (one.role === "assistant" || one === prompt ? [] : one.text)).join(" "),
  );
  const given = new Set<unknown>();
  for (const key of neededBy(tool)) {
    const [value, note] = [call.arguments[key], notesOf(tool)[key] || key];
    const purpose = `first find the ${key} for ${tool.name}`;
    const words = typeof value === "string" || typeof value === "number" ? wordsOf(String(value)) : undefined;
    // With one of two values in hand, a model gives that one twice.
    const isDouble = given.has(value);
    given.add(value);
    if (!words || words.size > MOST_VALUE_WORDS || (words.isSubsetOf(found) && !isDouble)) continue;
    if (messages.some(({ role, text }) => role === "assistant" && text.startsWith(purpose))) continue;
    // One digit may well be a word of the prompt's, or a count.
    const isInvented = typeof value === "number" && !/^\d$/.test(String(value)) && !isTold(value, request);
    const suppliers = suppliersOf(key, tool, reads);
    const isLacking = suppliers.length > 0 && (isInvented || !(await isInTask(ask, request, note, String(value))));
    const open = isLacking ? suppliers : isInvented && !tool.annotations.readOnlyHint ? readsAbout(call, reads) : [];
    if (open.length === 0) continue;
    const question = `You have not been told the ${key} for ${tool.name}: ${note}\nWhich tool finds it?`;
    const asked: Message[] = [...steps, { role: "user", text: question }];
    const [only, other] = open === reads ? [] : open;
    const choice =
      only && !other ? { tool: only } : await choose(ask, asked, { all: tools, open, mayAnswer: !isLacking });
    const text = `${purpose}: ${note}`;
    const lookup = choice && (await fill(ask, request, steps, { ...choice, text }));
    if (typeof lookup === "object") return lookup;
  }
  return undefined;
}
