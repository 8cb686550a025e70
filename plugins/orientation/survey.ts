// Finds out what each server holds, in the way that its profiles say.
import type { Context, Orientation, Tool } from "#plugin-api";
import { freeRead, tryCall, withinBudget } from "../lib/reads.ts";
import { defaultLookUps, defaultReads, firstReads, lookUps, makeReads } from "./state.ts";

const HEADING = "What the tools reach.";
const LONGEST_RESOURCES = 100;

export interface Survey {
  text: string;
  /** By server. */
  orientations: Map<string, Orientation[]>;
}

/** Told only that a tool reads resources, a guided model takes it for a way to read anything. */
async function fewResources(server: string, ctx: Context): Promise<Orientation> {
  const lister = ctx.toolMode === "guided" && freeRead(server, "list_resources", ctx);
  const text = lister && (await tryCall(lister, {}, ctx));
  if (!text || text.length > LONGEST_RESOURCES) return {};
  return {
    offer: (tool) => (/^(list_resources|read_resource)$/.test(tool.tool) ? { ...tool, isNameOnly: true } : tool),
  };
}

/** The reads that the profiles list. Where neither they nor a profile's code say what to read, the defaults are taken. */
async function listedReads(server: string, tools: Tool[], coded: Orientation[], ctx: Context): Promise<Orientation> {
  const profiles = ctx.profiles.get(server) ?? [];
  const first = profiles.findLast(({ readFirst }) => readFirst)?.readFirst ?? (coded.some(({ text }) => text) && []);
  const named = profiles.findLast(({ lookUp }) => lookUp)?.lookUp ?? (coded.some(({ lookUp }) => lookUp) && []);
  const made = await makeReads(first ? firstReads(server, first, ctx) : defaultReads(tools, ctx), ctx);
  const results = made.map(({ result }) => result);
  return {
    text: made.map(({ text }) => text).join("\n"),
    async lookUp(input, ctx) {
      const reads = named ? lookUps(server, named, results, input, ctx) : await defaultLookUps(tools, input, ctx);
      return { texts: (await makeReads(reads, ctx)).map(({ text }) => text), hasContent: true };
    },
  };
}

async function orient(server: string, tools: Tool[], ctx: Context): Promise<Orientation[]> {
  const profiles = ctx.profiles.get(server) ?? [];
  const found: Orientation[] = [];
  for (const orient of new Set(profiles.flatMap(({ orient }) => orient ?? []))) found.push(await orient(server, ctx));
  found.push(await fewResources(server, ctx));
  found.push(await listedReads(server, tools, found, ctx));
  const instructions = ctx.servers.find(({ name }) => name === server)?.instructions?.trim();
  const said =
    profiles.findLast(({ description }) => description)?.description ??
    (instructions && withinBudget(instructions, `the instructions of ${server}`, ctx));
  return [{ text: said && `${server}: ${said}` }, ...found];
}

/** It calls only what is known to read, and would run unasked. */
export async function survey(ctx: Context): Promise<Survey> {
  const servers = [...Map.groupBy(ctx.tools, ({ server }) => server)].filter(([, tools]) =>
    tools.some(({ onDemand }) => !onDemand),
  );
  // Together, since each may have to start first.
  const found = await Promise.all(
    servers.map(async ([server, tools]) => [server, await orient(server, tools, ctx)] as const),
  );
  const texts = found.flatMap(([, orientations]) => orientations.flatMap(({ text }) => text || []));
  return {
    text: texts.length > 0 ? [`${HEADING} Today is ${ctx.date}.`, ...texts].join("\n") : "",
    orientations: new Map(found),
  };
}
