import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { type Tool, wordsOf } from "#plugin-api";
import { impliedWords } from "./query.ts";

const STOP_WORDS = new Set(
  "a an and any are as at be by can did do does for from have how i in is it its me my of on or please s that the there this to use was what when who with you".split(
    " ",
  ),
);
const IMPLIED_WEIGHT = 0.7;
/** The share of a server's best score that its other tools get: a task often takes a neighbouring tool. */
const NEIGHBOUR_WEIGHT = 0.25;
/** Each further tool of one server counts for less, so that a wrong guess of the server is not the only guess. */
const CROWDING = 0.8;

function argumentWords({ properties }: Tool["inputSchema"]): string {
  return Object.entries(properties ?? {})
    .map(([name, schema]) => `${name} ${schema?.description ?? ""}`)
    .join(" ");
}

/** Of two tools that fit equally, a profile's main one comes first. */
const lateness = ({ profile }: Tool): number => Number(profile?.isSecondary === true);

/** Ranks tools against a prompt with BM25. */
export class ToolIndex {
  readonly #index = new MiniSearch({
    fields: ["name", "server", "description", "arguments"],
    tokenize: wordsOf,
    processTerm: (word) => (STOP_WORDS.has(word) ? null : stemmer(word)),
    searchOptions: { boost: { name: 3, server: 2, arguments: 0.5 } },
  });

  constructor(readonly tools: Tool[]) {
    this.#index.addAll(
      tools.map(({ tool, server, description, inputSchema }, id) => ({
        id,
        name: tool,
        server,
        description,
        arguments: argumentWords(inputSchema),
      })),
    );
  }

  /** The tools that have something to do with the text, best first. `isLiteral` counts only words of a tool's name. */
  rank(text: string, { isLiteral = false } = {}): Tool[] {
    const scores = this.tools.map(() => 0);
    for (const [query, weight] of [
      [text, 1],
      [impliedWords(text), IMPLIED_WEIGHT],
    ] as const) {
      // The library multiplies by the number of words matched, which favours long descriptions.
      for (const { id, score, queryTerms } of this.#index.search(query, isLiteral ? { fields: ["name"] } : {}))
        scores[id] = (scores[id] ?? 0) + (weight * score) / queryTerms.length;
    }
    const scored = this.tools
      .map((tool, id) => ({ tool, own: scores[id] ?? 0 }))
      .sort((a, b) => b.own - a.own || lateness(a.tool) - lateness(b.tool));
    return [...Map.groupBy(scored, ({ tool }) => tool.server).values()]
      .flatMap((group) =>
        group.map(({ tool, own }, place) => ({
          tool,
          score: isLiteral ? own : (own + NEIGHBOUR_WEIGHT * (group[0]?.own ?? 0)) * CROWDING ** place,
        })),
      )
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ tool }) => tool);
  }

  /** The servers' tools in turn, for a prompt that matches nothing. */
  spread(): Tool[] {
    const servers = [...Map.groupBy(this.tools, ({ server }) => server).values()];
    return servers
      .flatMap((tools) => tools.map((tool, place) => ({ tool, place })))
      .sort((a, b) => a.place - b.place)
      .map(({ tool }) => tool);
  }
}
