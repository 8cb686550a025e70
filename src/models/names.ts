import { AgentError } from "../base/errors.ts";

export const DEFAULT_MODEL = "qwen3:8b";

/** Drops the provider prefix that other hosts use. */
export function bareModelName(name: string): string {
  const provider = /^(anthropic|openai|google|azure|bedrock|openrouter|google-vertex-anthropic)[:/]/.exec(name)?.[1];
  if (provider) {
    const advice = `Choose one with -m, such as -m ${DEFAULT_MODEL}. If Ollama has a model of that name, write ollama:${name}.`;
    throw new AgentError(
      "config",
      `${name} is a model of the cloud provider ${provider}, and the host is an Ollama. ${advice}`,
    );
  }
  return name.replace(/^ollama[:/]/, "");
}

/** Ollama forwards such a model, whatever the case of its name. */
export const isCloud = (name: string, { remote_host }: { remote_host?: string } = {}): boolean =>
  !!remote_host || /[:-]cloud$/i.test(name.trim());

export const remoteNotice = (name: string): [code: string, message: string] => [
  "model_remote",
  `${name} runs in Ollama's cloud, so the text leaves this machine.`,
];
