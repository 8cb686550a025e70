import { AgentError } from "../../base/errors.ts";
import { capitalized, suggestion } from "../../base/text.ts";
import { baseOf } from "../../system/address.ts";
import type { Caller } from "../backend.ts";
import { authorization, type Endpoint, errorIn, HttpError, send } from "../http.ts";
import { isCloud } from "../names.ts";
import type { Entry, Facts, ServerKind } from "./servers.ts";
import { SERVER_KINDS, UNKNOWN_KIND } from "./servers.ts";

export interface Catalog {
  kind: ServerKind;
  models: (Facts & { name: string; aliases?: string[] })[];
}

/** Asks a server what it is, and what it has. `endpoint` ends in its `/v1`. */
export async function readCatalog(endpoint: Endpoint, caller: Caller): Promise<Catalog> {
  const base = baseOf(endpoint.url);
  const get = async (url: string): Promise<unknown> =>
    (await send(endpoint, caller, url, { headers: authorization(endpoint) })).json();
  const list = await get(`${base}/models`);
  const said = errorIn(list);
  if (said) throw new HttpError(200, said);
  const entries = (list as { data: Entry[] }).data.filter(({ id }) => typeof id === "string");

  const asked = new Map<string, Promise<unknown>>();
  async function detailsOf({ details }: ServerKind, model = ""): Promise<unknown> {
    if (!details) return undefined;
    const url = base.replace(/\/v1$/, "") + details.path(model);
    if (!asked.has(url))
      asked.set(
        url,
        get(url).catch(() => undefined),
      );
    const answer = await asked.get(url);
    return details.isOwn(answer) ? answer : undefined;
  }

  // Behind a proxy the owner may be another, and then a server is known by its own routes.
  const [first] = entries;
  let kind = SERVER_KINDS.find(({ owner }) => owner === first?.owned_by);
  if (!kind) {
    const answers = await Promise.all(SERVER_KINDS.map((kind) => detailsOf(kind, first?.id)));
    kind = SERVER_KINDS.find((_kind, index) => answers[index]) ?? UNKNOWN_KIND;
  }
  const found = kind;
  const models = entries.map(async (entry) => {
    const facts = found.factsOf(entry, await detailsOf(found, entry.id));
    // Any server may be a proxy in front of Ollama.
    return { ...facts, name: entry.id, aliases: entry.aliases, isRemote: facts.isRemote || isCloud(entry.id) };
  });
  return { kind, models: await Promise.all(models) };
}

/** The model of that name. With no name it is a local one: one that is loaded comes first, and then one that has tools. */
export function findModel({ kind, models }: Catalog, wanted?: string): Catalog["models"][number] {
  const chats = models.filter(({ isChat, isRemote, name }) => !isRemote && (isChat ?? !/embed/i.test(name)));
  const rank = ({ isLoaded, tools }: Facts): number => (isLoaded ? 2 : 0) + (tools ? 1 : 0);
  const namesOf = ({ name, aliases = [] }: Catalog["models"][number]): string[] => [
    name,
    ...aliases,
    name.replace(/:latest$/, ""),
  ];
  const found = wanted
    ? [wanted, wanted.replace(/^openai[:/]/, "")].flatMap((name) =>
        models.filter((model) => namesOf(model).includes(name)),
      )[0]
    : chats.toSorted((a, b) => rank(b) - rank(a))[0];
  if (found) return found;
  const server = capitalized(kind.name);
  const names = models.map(({ name }) => name);
  if (!wanted || names.length === 0)
    throw new AgentError("model_missing", `${server} has no local chat model. Load one, and run this again.`);
  throw new AgentError(
    "model_missing",
    `${server} has no model ${wanted}. It has: ${names.join(", ")}.${suggestion(wanted, names)}\nName one with --model, or name none.`,
  );
}
