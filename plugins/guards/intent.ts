import {
  type CallRecord,
  type Context,
  isSmall,
  type Message,
  type Plugin,
  shorten,
  summarizeArguments,
  type ToolCall,
} from "#plugin-api";
import { formOf } from "../lib/try-generate.ts";

interface Memory {
  /** The user's request, as the hooks let the model have it. */
  request?: string;
}

const LONGEST_REQUEST = 600;
const LONGEST_DESCRIPTION = 200;
const [FITS, DOES_NOT] = ["useful for it", "meant for something else"];
const VERDICT = { type: "object", properties: { tool: { enum: [FITS, DOES_NOT] } }, required: ["tool"] };

const example = (request: string, call: string, verdict: string): Message[] => [
  { role: "user", text: `Request: ${request}\nTool: ${call}` },
  { role: "assistant", text: `{"tool": "${verdict}"}` },
];

/** A small model answers a bare yes or no at random. It needs choices that describe themselves. */
const EXAMPLES: Message[] = [
  {
    role: "system",
    text: `An assistant wants to use a tool for a user's request. Say what the tool is for that request. The choices: ${FITS}, ${DOES_NOT}.`,
  },
  ...example("Lena has moved to Bonn", 'update_contact {"name":"Lena","city":"Bonn"} (Changes a contact.)', FITS),
  ...example("print the contract", 'save_note {"text":"print the contract"} (Saves a note.)', DOES_NOT),
  ...example("pay the invoice on billing.example", 'open_page {"url":"billing.example"} (Opens a web page.)', FITS),
  ...example("what does room 4 cost?", 'set_price {"room":"4","price":80} (Sets a price.)', DOES_NOT),
  ...example("start the pump", 'enable_unit {"name":"Well Pump"} (Switches a unit on.)', FITS),
  ...example("mute the alerts", "enable_alerts {} (Turns alerts on.)", DOES_NOT),
];

const ends = (text: string, most: number): string => shorten(text, most, most / 2);

/** In a chat, "yes, do that" means what the reply before it has offered. */
function requestIn(messages: Message[]): string {
  const [request, offer] = (["user", "assistant"] as const).map(
    (role) => messages.findLast((message) => message.role === role)?.text,
  );
  return `${offer ? `(after the assistant had said: ${ends(offer, LONGEST_REQUEST / 2)})\n` : ""}${ends(request ?? "", LONGEST_REQUEST)}`;
}

/** Whether the call tries something else in place of a change that has just failed. Another way to write the same file does not. */
function followsFailure(call: ToolCall, { calls, step }: Context): boolean {
  const failed = calls.findLast((made) => !made.caller && made.likelyEffect !== "read" && made.held !== "unasked");
  if (failed?.status !== "error" || failed.step === step) return false;
  const isSameTool = ({ server, tool }: CallRecord): boolean => server === call.server && tool === call.tool;
  const writesSameFile =
    (call.roles.content || call.roles.edit) &&
    call.roles.places.some((key) => failed.targets.includes(String(call.arguments[key])));
  return !isSameTool(failed) && !writesSameFile && !!failed.server;
}

/** Whether the call tries the tool again that has just failed, and so is the same kind of change. */
function mendsFailure({ tool, annotations }: ToolCall, { calls }: Context): boolean {
  const last = calls.findLast(({ caller }) => !caller);
  return last?.tool === tool && last.status === "error" && !last.held && !annotations.destructiveHint;
}

/** A model also writes where it was asked a question, or where no tool fits. It is sent back once, and has its way if it insists. */
const isFirstUse = (call: ToolCall, { toolMode, calls }: Context): boolean =>
  toolMode === "auto" && !calls.some(({ tool, caller }) => !caller && tool === call.tool);

/**
 * A small model uses whatever tool there is. A read of a file, a page or a table may serve any request, and so may one
 * that takes no arguments or goes to a server that has shown its data.
 */
function isStrayRead({ roles, arguments: args }: ToolCall, { model, toolMode, calls }: Context): boolean {
  const isGeneral = roles.places.length > 0 || roles.address || roles.statement || Object.keys(args).length === 0;
  return isSmall(model) && toolMode === "auto" && !isGeneral && calls.length === 0;
}

const isInDoubt = (call: ToolCall, ctx: Context): boolean =>
  call.likelyEffect === "read"
    ? isStrayRead(call, ctx)
    : !mendsFailure(call, ctx) && (call.isSecondTry || followsFailure(call, ctx) || isFirstUse(call, ctx));

/** Apart from the conversation, in which the model would only defend what it has just written. */
async function isAskedFor(call: ToolCall, ctx: Context<Memory>): Promise<boolean> {
  const { description = "" } = ctx.tools.find(({ server, tool }) => server === call.server && tool === call.tool) ?? {};
  // The model would compare the request with a tool's example, and not with the call.
  const about = shorten(description.replace(/\nExample:.*/s, "").replace(/\s+/g, " "), LONGEST_DESCRIPTION);
  const prompt = `Request: ${ctx.state.request}\nTool: ${call.tool} ${summarizeArguments(call.arguments)} (${about})`;
  const verdict = await formOf<{ tool: string }>({ messages: EXAMPLES, prompt, schema: VERDICT, maxTokens: 16 }, ctx);
  return verdict?.tool === FITS;
}

/** A change runs only if the model, asked apart, finds that the request calls for it. On by default. */
export function intent(): Plugin<Memory> {
  return {
    name: "intent",
    order: "last",
    state: () => ({}),

    onInput(_input, { state }) {
      state.request = undefined;
    },

    beforeModel({ messages, tools }, { state }) {
      if (tools.length > 0) state.request ??= requestIn(messages);
    },

    async beforeToolCall(call, ctx) {
      if (call.caller || !isInDoubt(call, ctx) || (await isAskedFor(call, ctx))) return;
      const text = "Not run: the request does not ask for that. Do what it asks, or say that it cannot be done.";
      return { result: { text, isError: true }, held: "unasked" };
    },
  };
}
