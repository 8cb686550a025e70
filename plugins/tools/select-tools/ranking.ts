import { rank, type Tool, wordsOf } from "#plugin-api";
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

type Field = [textOf: (tool: Tool) => string, weight: number];

const NAME: Field = [({ tool }) => tool, 3];
const FIELDS: Field[] = [
  NAME,
  [({ server }) => server, 2],
  [({ description }) => description, 1],
  [
    ({ inputSchema }) =>
      Object.entries(inputSchema.properties ?? {})
        .map(([name, schema]) => `${name} ${schema?.description ?? ""}`)
        .join(" "),
    0.5,
  ],
];

/** With the parts of a name such as `readFile` apart. */
const keywordsOf = (text: string): string =>
  wordsOf(text)
    .filter((word) => !STOP_WORDS.has(word))
    .join(" ");

/** Of two tools that fit equally, a profile's main one comes first. */
const lateness = ({ profile }: Tool): number => Number(profile?.isSecondary === true);

/** The tools that have something to do with the text, best first. `isLiteral` counts only words of a tool's name. */
export async function rankTools(tools: Tool[], text: string, signal: AbortSignal, isLiteral = false): Promise<Tool[]> {
  const scores = new Map<Tool, number>();
  const queries = [
    [keywordsOf(text), 1],
    [impliedWords(text), IMPLIED_WEIGHT],
  ] as const;
  for (const [textOf, weight] of isLiteral ? [NAME] : FIELDS) {
    const texts = tools.map((tool) => ({ tool, words: keywordsOf(textOf(tool)) }));
    for (const [query, share] of queries)
      for (const { item, score } of await rank(texts, ({ words }) => words, query, signal))
        scores.set(item.tool, (scores.get(item.tool) ?? 0) + weight * share * score);
  }
  const scored = tools
    .map((tool) => ({ tool, own: scores.get(tool) ?? 0 }))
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
export const spread = (tools: Tool[]): Tool[] =>
  [...Map.groupBy(tools, ({ server }) => server).values()]
    .flatMap((own) => own.map((tool, place) => ({ tool, place })))
    .sort((a, b) => a.place - b.place)
    .map(({ tool }) => tool);
