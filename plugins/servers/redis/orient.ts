// Lists some keys, and reads those that the prompt names, each with the command for its type.
import type { Context, Orientation } from "#plugin-api";
import { namedIn } from "../../lib/named.ts";
import { compact, dataIn, tryRead, withinBudget } from "../../lib/reads.ts";
import { joined } from "../listing.ts";

const MOST_SCANNED = 1000;
const MOST_READ = 3;
const FIRST_ITEMS = 20;
const TOOLS: Record<string, string> = {
  string: "get, set and delete",
  hash: "hgetall, hset, hdel and delete",
  list: "lrange, llen, rpush, lrem and delete",
  set: "smembers, sadd, srem and delete",
  zset: "zrange, zadd, zrem and delete",
};

async function describeKey(server: string, key: string, ctx: Context): Promise<string[]> {
  const read = (tool: string, args: Record<string, unknown>): Promise<string | undefined> =>
    tryRead(server, tool, args, ctx);
  const { type = "none" } = dataIn(await read("type", { key })) ?? {};
  if (type === "none") return [];
  const content =
    type === "string"
      ? await read("get", { key })
      : type === "hash"
        ? await read("hgetall", { name: key })
        : type === "list" && (await read("lrange", { name: key, start: 0, stop: FIRST_ITEMS - 1 }));
  const length = type === "list" && (await read("llen", { name: key }));
  const what = `The key ${key} is a ${type}${length ? ` of ${length} items` : ""}, and its tools are ${TOOLS[type] ?? "those for that type"}.`;
  return [
    content
      ? `${what} It ${length ? "starts with" : "now holds"}: ${withinBudget(compact(content), `the key ${key}`, ctx)}`
      : what,
  ];
}

export async function orient(server: string, ctx: Context): Promise<Orientation> {
  const { keys, cursor } = dataIn(await tryRead(server, "scan_keys", { count: MOST_SCANNED }, ctx)) ?? {};
  if (!Array.isArray(keys)) return {};
  // Redis gives them in another order after each start, which would spoil the cached prompt.
  const names = keys.map(String).sort();
  return {
    text: `${cursor ? "Some of the keys" : "Keys"}: ${joined(names)}`,
    async lookUp({ prompt }, ctx) {
      const written = prompt.match(/[\w-]+(:[\w-]+)+/g) ?? [];
      const texts: string[] = [];
      for (const key of [...new Set([...written, ...namedIn(prompt, names)])].slice(0, MOST_READ))
        texts.push(...(await describeKey(server, key, ctx)));
      return { texts, hasContent: true };
    },
  };
}
