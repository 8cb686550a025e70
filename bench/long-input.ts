// How many facts reach the answer from an input three times the context, on a real model.
import { createAgent } from "pipe-agent";

const CONTEXT = 2048;
const FACTS = { gate: "5120", cellar: "8834", garage: "2791" };
const PROMPTS = ["List every code in the text.", "What are the codes of the gate, the cellar and the garage?"];
const FILLER = [
  "The committee met in the morning and went over the minutes of the last meeting.",
  "Several members asked for more benches along the path by the river.",
  "The treasurer said that the accounts were in order and that no bills were overdue.",
  "It rained for most of the week, so the planting was put off again.",
  "A neighbour offered to lend a ladder and some tools for the repairs.",
];
/** Each is about 90 tokens. */
const PARAGRAPHS = 70;

const paragraphs = Array.from({ length: PARAGRAPHS }, (_, turn) =>
  FILLER.map((_, at) => FILLER[(at + turn) % FILLER.length]).join(" "),
);
const places = [0, PARAGRAPHS / 2, PARAGRAPHS - 1];
for (const [index, [door, code]] of Object.entries(FACTS).entries())
  paragraphs[places[index] ?? 0] += ` The ${door} code is ${code}.`;

const agent = createAgent({
  model: process.argv[2] ?? "smollm3",
  overflow: process.argv[3],
  numCtx: CONTEXT,
  temperature: 0,
  timeout: 1200,
});
const attachments = [{ name: "stdin", text: paragraphs.join("\n\n") }];
for (const prompt of PROMPTS) {
  for await (const event of agent.run({ prompt, attachments })) {
    if (event.type === "notice" || event.type === "progress") console.error(event.message);
    if (event.type !== "result") continue;
    const found = Object.values(FACTS).filter((code) => event.text.includes(code));
    const invented = new Set(event.text.match(/\d{4}/g)).difference(new Set(found));
    console.error(event.error?.message ?? event.text);
    console.log(
      `${prompt} ${found.length} of 3 facts reached the answer, beside ${invented.size} invented codes: ${event.usage.input} prompt tokens, ${Math.round(event.ms / 1000)} s.`,
    );
  }
}
await agent.close();
