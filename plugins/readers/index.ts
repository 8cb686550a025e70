// The built-in ways to read long input. Each loads its code only when it is used.
import type { Plugin } from "#plugin-api";

const detect = (): Promise<typeof import("./detect.ts")> => import("./detect.ts");

/** Loads a table into SQLite, and has the model write a query. */
export const tables = (): Plugin => ({
  name: "tables",
  order: "last",
  readers: [
    {
      name: "query",
      minTokens: 0,
      suits: async (input, ctx) => (await detect()).suitsQuery(input, ctx),
      read: async (request, ctx) => (await import("./tables/index.ts")).readTables(request, ctx),
    },
  ],
  beforeRead: async ({ attachments }) => ({ attachments: attachments.map((await detect()).withHeader) }),
});

/** Folds a log's entries into patterns, or queries them. */
export const logs = (): Plugin => ({
  name: "logs",
  order: "last",
  readers: [
    {
      name: "fold",
      suits: async (input, ctx) => (await detect()).suitsFolding(input, ctx),
      read: async (request, ctx) => (await import("./logs/index.ts")).readLogs(request, ctx),
    },
  ],
});

/** Has the model read the passages that best match the prompt, until one holds the answer. */
export const search = (): Plugin => ({
  name: "search",
  order: "last",
  readers: [
    {
      name: "search",
      suits: () => ({ scopes: ["fact"] }),
      read: async (request, ctx) => (await import("./search/index.ts")).searchPassages(request, ctx),
    },
  ],
});

/** Quotes the passages that a short answer rests on. */
export const sources = (): Plugin => ({
  name: "sources",
  order: "last",
  findSources: async (citing, { signal }) => (await import("./sources/index.ts")).findSources(citing, signal),
});
