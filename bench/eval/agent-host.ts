import { type Config, createAgent } from "pipe-agent";
import { mapValues } from "../../src/base/json.ts";
import { show } from "../support/show.ts";
import { describeCall, type Host, SAMPLING } from "./host.ts";

export function agentHost(config: Config, hasProfiles: boolean): Host {
  return async ({ ollama, model, prompt, servers, dir, maxSteps, isDecided, isShown }) => {
    const agent = createAgent({
      ...SAMPLING,
      host: ollama,
      model,
      ...(dir
        ? { dir: [dir], write: true }
        : {
            mcpServers: hasProfiles ? servers : mapValues(servers, (entry) => ({ ...entry, profile: false as const })),
          }),
      maxSteps,
      ...config,
      yes: true,
      plugins: [
        { name: "eval", beforeModel: (_request, ctx) => (isDecided() ? ctx.stop("decided") : undefined) },
        ...(isShown ? [show] : []),
      ],
    });
    const calls: string[] = [];
    let args: unknown;
    try {
      for await (const event of agent.run({ prompt })) {
        if (event.type === "tool_call" && !event.caller) args = event.arguments;
        if (event.type === "tool_result" && !event.caller) calls.push(describeCall(event.tool, args, event.text));
        if (event.type !== "result") continue;
        // A fault of the set-up must not be scored as the model's.
        if (/^(ollama_|server_|model_missing|internal|plugin_)/.test(event.error?.code ?? ""))
          throw new Error(event.error?.message);
        return { text: event.text, exitCode: event.exitCode, calls };
      }
      throw new Error("The run gave no result.");
    } finally {
      await agent.close();
    }
  };
}
