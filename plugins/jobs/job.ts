import type { Context, ToolCall } from "#plugin-api";
import { type Intent, intentOf, ordersIn } from "./intent.ts";
import { changes, looks, wordsOfName } from "./tool-kinds.ts";
import type { Topic } from "./topic.ts";

/** What the host knows of the job that a prompt sets. */
export interface Job {
  prompt: string;
  hasMaterial: boolean;
  /** The files, folders and tables that the tools reach. */
  known: string[];
  topic?: Promise<Topic | undefined>;
  wasSentBack?: boolean;
  /** What guided steps said when they ended short. */
  gaveUp?: { code: string; message: string };
  /** The model's own calls, in order. */
  calls: { call: ToolCall; step: number; status: "ok" | "error" | "denied" }[];
}

/** A larger model knows when it needs a tool, and one that gives up after an error has mostly understood it. */
const SMALL_PARAMETERS = 5e9;
/** Only the tool of that name can do these. */
const OWN_VERB = /^(commit|move)\b/i;

export const isSmall = ({ model }: Context): boolean => (model.parameters ?? Infinity) < SMALL_PARAMETERS;

export const intent = ({ prompt, known, hasMaterial }: Job): Intent => intentOf(prompt, known, hasMaterial);

export const succeeded = ({ calls }: Job): ToolCall[] =>
  calls.filter(({ status }) => status === "ok").map(({ call }) => call);

/** The known names that the prompt has. */
export function namedIn({ prompt, known }: Job): string[] {
  const words = new Set(prompt.toLowerCase().split(/[^\w.-]+|\.(?!\w)/));
  return known.filter((name) => words.has(name.toLowerCase()));
}

/** The ordered changes that no successful call accounts for. */
export function openOrders(job: Job, ctx: Context): string[] {
  if (intent(job) !== "change" || !ctx.tools.some(changes)) return [];
  const made = succeeded(job).filter((call) => !looks(call));
  return ordersIn(job.prompt).orders.filter((order) => {
    const verb = OWN_VERB.exec(order)?.[0].toLowerCase() ?? "";
    const hasOwnTool = ctx.tools.some((tool) => changes(tool) && wordsOfName(tool).includes(verb));
    const at = made.findIndex((call) => !hasOwnTool || wordsOfName(call).includes(verb));
    return at < 0 || !made.splice(at, 1);
  });
}
