// Whether a prompt on a long text is read in the way that suits it. Only the question about the prompt reaches the model.
import { join } from "node:path";
import { createAgent, type Plugin } from "pipe-agent";

const LONG_TEXT = Array.from(
  { length: 2000 },
  (_, at) =>
    `The ${at.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[Number(digit)] ?? "")} family kept to its old ways.`,
).join(" ");

const onlyTheQuestion: Plugin = {
  name: "only-the-question",
  wrapModel: (request, next) =>
    request.isAside ? next(request) : { text: "Read.", thinking: "", calls: [], isCut: false },
};

export async function reportWays(model: string): Promise<void> {
  const lines = (await Bun.file(join(import.meta.dir, "ways.tsv")).text()).trim().split("\n").slice(1);
  const agent = createAgent({ model, numCtx: 8192, plugins: [onlyTheQuestion] });
  const rows: { wanted?: string; way?: string; ms: number }[] = [];
  for (const [wanted, prompt = ""] of lines.map((line) => line.split("\t")))
    for await (const event of agent.run({ prompt, attachments: [{ name: "stdin", text: LONG_TEXT }] })) {
      if (event.type !== "result") continue;
      if (event.error) throw new Error(event.error.message);
      rows.push({ wanted, way: event.reading?.way, ms: event.ms });
    }
  await agent.close();
  const whole = rows.filter(({ wanted }) => wanted !== "search");
  const median = rows.map(({ ms }) => ms).sort((a, b) => a - b)[rows.length >> 1] ?? 0;
  console.log(
    `${rows.filter(({ wanted, way }) => wanted === way).length} of ${rows.length} are read in the right way.`,
  );
  console.log(
    `${whole.filter(({ way }) => way === "search").length} of the ${whole.length} that need the whole text are searched.`,
  );
  console.log(`The median run takes ${(median / 1000).toFixed(1)} s.`);
}
