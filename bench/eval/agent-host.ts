import { type Config, createAgent } from "pipe-agent";
import { type Host, SAMPLING } from "./host.ts";

export function agentHost(config: Config): Host {
  return async ({ ollama, model, prompt, servers, maxSteps, isDecided }) => {
    const agent = createAgent({
      ...SAMPLING,
      host: ollama,
      model,
      mcpServers: servers,
      maxSteps,
      ...config,
      yes: true,
      plugins: [{ name: "eval", beforeModel: (_request, ctx) => (isDecided() ? ctx.stop("decided") : undefined) }],
    });
    try {
      for await (const event of agent.run({ prompt })) {
        if (event.type !== "result") continue;
        // A fault of the set-up must not be scored as the model's.
        if (/^(ollama_|server_|model_missing|internal)/.test(event.error?.code ?? ""))
          throw new Error(event.error?.message);
        return event.text;
      }
      return "";
    } finally {
      await agent.close();
    }
  };
}
