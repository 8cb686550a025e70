// What it costs to offer `read_result` always, and only after a cut, on a real model.
import { type AgentEvent, createAgent, type Plugin } from "pipe-agent";
import { files, truncate } from "pipe-agent/plugins";

const PROMPTS: [prompt: string, tool: string][] = [
  ["Read ./todo.txt", "read_file"],
  ["Show me the results in ./scores.csv", "read_file"],
  ["Which files are there?", "list_files"],
  ["Search for the word invoice", "search_files"],
  ["Find where timeout is mentioned", "search_files"],
  ["Read the rest of ./story.txt", "read_file"],
];

const alwaysOffered: Plugin = {
  name: "always",
  beforeModel: ({ tools }, ctx) => ({ tools: [...tools, ...ctx.tools.filter(({ server }) => server === "truncate")] }),
};
const firstCallsOnly: Plugin = { name: "stop", beforeToolCall: (_call, ctx) => ctx.stop("measured") };

async function eventsOf(prompt: string, plugins: Plugin[]): Promise<AgentEvent[]> {
  const agent = createAgent({
    model: process.argv[2] ?? "smollm2-tools",
    temperature: 0,
    maxTokens: 100,
    timeout: 300,
    plugins,
  });
  return Array.fromAsync(agent.run({ prompt })).finally(agent.close);
}

for (const [name, extra] of Object.entries({ "after a cut": [], always: [alwaysOffered] })) {
  let [right, tokens] = [0, 0];
  const seconds: string[] = [];
  for (const [prompt, tool] of PROMPTS) {
    const events = await eventsOf(prompt, [files({ dirs: ["examples"] }), truncate(), firstCallsOnly, ...extra]);
    if (events.find((event) => event.type === "tool_call")?.tool === tool) right++;
    const result = events.find((event) => event.type === "result");
    tokens += (result?.usage.input ?? 0) / PROMPTS.length;
    seconds.push(((result?.ms ?? 0) / 1000).toFixed(1));
  }
  // The first prompt of each kind misses Ollama's cache, as a step does when its tools have changed.
  console.log(
    `${name}: ${right} of ${PROMPTS.length} right, ${Math.round(tokens)} prompt tokens; seconds, the first uncached: ${seconds.join(" ")}`,
  );
}
