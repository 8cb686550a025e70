// The reads that the host makes for itself, before the model has asked for any.
import type { Context, Tool } from "#plugin-api";

/** For one result, and as a share of what is left of the context. */
const BUDGET = { tokens: 1500, share: 0.25 };

/** Gives nothing if the call fails. */
export async function tryCall(tool: Tool, args: Record<string, unknown>, ctx: Context): Promise<string | undefined> {
  const { status, text } = await ctx.callTool(`${tool.server}/${tool.tool}`, args, {
    quiet: true,
    optional: true,
    whole: true,
  });
  const record = ctx.calls.findLast((call) => call.server === tool.server && call.tool === tool.tool);
  return status === "ok" && record?.status === "ok" ? text : undefined;
}

/** The server's tool of that name, if it only reads and would run unasked. */
export const freeRead = (server: string, name: string, ctx: Context): Tool | undefined =>
  ctx.tools.find(
    (tool) => tool.server === server && tool.tool === name && tool.effect === "read" && ctx.runsAtOnce(tool),
  );

/** Gives nothing if there is no such read, or if it fails. */
export async function tryRead(
  server: string,
  name: string,
  args: Record<string, unknown>,
  ctx: Context,
): Promise<string | undefined> {
  const tool = freeRead(server, name, ctx);
  return tool && tryCall(tool, args, ctx);
}

/** Gives nothing for a text that is no JSON. */
// biome-ignore lint/suspicious/noExplicitAny: its form is the server's
export function dataIn(text = ""): any {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON without its white space, unless a long number in it would be rounded. */
export const compact = (text: string): string => (!/\d{16}/.test(text) && JSON.stringify(dataIn(text))) || text.trim();

/** A cut is told, to the model and to the user. */
export function withinBudget(text: string, what: string, ctx: Context): string {
  const share = Math.min(BUDGET.tokens, ctx.tokensLeft * BUDGET.share) / ctx.countTokens(text);
  if (share >= 1) return text;
  const kept = text.slice(0, text.length * share).toWellFormed();
  ctx.notice(`The model is first shown only ${kept.length} of the ${text.length} characters of ${what}.`, "read_first");
  return `${kept}\n[There is more, which is not shown here.]`;
}
