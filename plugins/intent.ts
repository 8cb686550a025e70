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

interface Memory {
  /** The user's request, as the hooks let the model have it. */
  request?: string;
}

const LONGEST_REQUEST = 600;
const LONGEST_DESCRIPTION = 200;
const VERDICT = { type: "object", properties: { fits: { type: "boolean" } }, required: ["fits"] };

const ends = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most / 2)} … ${text.slice(-most / 2)}`.toWellFormed() : text;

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

/** A small model also writes where it was asked a question. It is sent back once, and has its way if it insists. */
const isSmallModelsOwn = (call: ToolCall, { model, toolMode, calls }: Context): boolean =>
  isSmall(model) && toolMode === "auto" && !calls.some(({ tool, caller }) => !caller && tool === call.tool);

/** Apart from the conversation, in which the model would only defend what it has just written. */
async function isAskedFor(call: ToolCall, ctx: Context<Memory>): Promise<boolean> {
  const { description = "" } = ctx.tools.find(({ server, tool }) => server === call.server && tool === call.tool) ?? {};
  const prompt = `Does the action do what the user asks, or a step that this needs? An action that does something else, or only notes the wish down, does not fit.

User: print the contract
Action: save_note {"text":"print the contract"} (Saves a note.)
{"fits": false}

User: Lena has moved to Bonn
Action: update_contact {"name":"Lena","city":"Bonn"} (Changes a contact.)
{"fits": true}

User: what does room 4 cost?
Action: set_price {"room":"4","price":80} (Sets a price.)
{"fits": false}

User: mute the alerts
Action: enable_alerts {} (Turns alerts on.)
{"fits": false}

User: pay the invoice on billing.example
Action: open_page {"url":"billing.example"} (Opens a web page.)
{"fits": true}

User: ${ctx.state.request}
Action: ${call.tool} ${summarizeArguments(call.arguments)} (${shorten(description.replace(/\s+/g, " "), LONGEST_DESCRIPTION)})`;
  const verdict = await ctx.generate<{ fits: boolean }>({ prompt, schema: VERDICT, maxTokens: 16 }).catch((error) => {
    if (!/^(answer_|model_failed)/.test(error.code)) throw error;
  });
  return verdict?.fits === true;
}

/** A change that the model turned to after a failure, or made only when it was asked again, runs only if the model, asked apart, finds that the request calls for it. On by default. */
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
      if (
        call.caller ||
        call.likelyEffect === "read" ||
        !(call.isSecondTry || followsFailure(call, ctx) || isSmallModelsOwn(call, ctx)) ||
        (await isAskedFor(call, ctx))
      )
        return;
      const text = "Not run: the request does not ask for that. Do what it asks, or say that it cannot be done.";
      return { result: { text, isError: true }, held: "unasked" };
    },
  };
}
