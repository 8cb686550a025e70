import type { Listed } from "../backend.ts";
import { isCloud } from "../names.ts";

/** What a server says of one model. */
export interface Facts extends Omit<Listed, "name"> {
  /** The values that thinking takes, where that is known. */
  thinkValues?: unknown[];
  /** Its template shows nothing of the calls in the history. */
  dropsCalls?: boolean;
  parameters?: number;
  isChat?: boolean;
  isLoaded?: boolean;
}

/** An entry of `/v1/models`. */
export interface Entry {
  id: string;
  owned_by?: string;
  aliases?: string[];
  max_model_len?: number;
  context_length?: number;
  /** Of a llama-server that routes to several models. */
  status?: { value?: string };
  meta?: { size?: number; n_params?: number; n_ctx?: number };
}

// biome-ignore lint/suspicious/noExplicitAny: each server has its own JSON, which is read with `?.` throughout
type Details = any;

/** How one kind of server differs from the others. */
export interface ServerKind {
  name: string;
  ports: number[];
  /** The `owned_by` of its models. */
  owner?: string;
  /** A path beside `/v1` that tells more, and how to know that an answer is really this server's. */
  details?: { path(model: string): string; isOwn(details: Details): boolean };
  factsOf(entry: Entry, details?: Details): Facts;
  /** How the user gives it another context. */
  contextAdvice: string;
  /** It refuses a request that is too long. Others may cut it. */
  refuses?: boolean;
  /** The prompt and `max_tokens` must fit together. */
  countsReply?: boolean;
  /** It hands `chat_template_kwargs` to the model's template, which turns thinking on and off. */
  takesTemplateArguments?: boolean;
  /** `reasoning_effort: "none"` turns thinking off. */
  takesEffortNone?: boolean;
  /** Its name for the penalty on repeated tokens. */
  repeatPenalty?: string;
  /** It refuses `logprobs` in a stream with tools. */
  toolsHideLogprobs?: boolean;
  /** It takes earlier thinking back. */
  takesThinking?: boolean;
}

const USUAL_LEVELS = ["low", "medium", "high"];

function thinkValuesOf(template = ""): unknown[] | undefined {
  // A template that checks the level raises an error for any that it does not list.
  const listed = /reasoning_effort not in [([]([^)\]]*)/.exec(template)?.[1]?.match(/\w+/g);
  const levels = listed ?? (template.includes("reasoning_effort") ? USUAL_LEVELS : []);
  const values = [...(template.includes("enable_thinking") ? [false, true] : []), ...levels];
  if (values.length > 0) return values;
  return /<think>|\[THINK\]/.test(template) ? [true] : undefined;
}

/** gpt-oss cannot stop thinking, and a server that does not tell that may refuse the setting. */
const factsByName = (id: string): Facts => (/gpt-oss/i.test(id) ? { thinking: true, thinkValues: USUAL_LEVELS } : {});

const MAGNITUDES: Record<string, number> = { M: 1e6, B: 1e9, T: 1e12 };

/** Such as "270M", "8x7B" or "26B-A4B". */
function parametersIn(size: unknown): number | undefined {
  const [, experts = 1, count, unit = ""] = /(?:(\d+)x)?([\d.]+)([MBT])/.exec(String(size)) ?? [];
  return Number(experts) * Number(count) * (MAGNITUDES[unit] ?? 0) || undefined;
}

const SWITCHES: Record<string, boolean> = { on: true, off: false };

export const SERVER_KINDS: ServerKind[] = [
  {
    name: "llama-server",
    ports: [8080, 9931],
    owner: "llamacpp",
    details: {
      // With many models, asking must not load one.
      path: (model) => `/props?model=${encodeURIComponent(model)}&autoload=false`,
      isOwn: (props) => !!props?.default_generation_settings,
    },
    factsOf: ({ meta, status }, props) => ({
      isLoaded: status?.value === "loaded" || status?.value === "sleeping",
      bytes: meta?.size,
      parameters: meta?.n_params,
      context: props?.default_generation_settings?.n_ctx ?? meta?.n_ctx,
      tools: props?.chat_template_caps?.supports_tools,
      dropsCalls: props?.chat_template_caps?.supports_tool_calls === false,
      vision: props?.modalities?.vision,
      thinking: props?.chat_template && !!thinkValuesOf(props.chat_template),
      thinkValues: thinkValuesOf(props?.chat_template),
    }),
    contextAdvice: "Start it with a larger --ctx-size.",
    refuses: true,
    takesTemplateArguments: true,
    takesThinking: true,
    repeatPenalty: "repeat_penalty",
    toolsHideLogprobs: true,
  },
  {
    name: "vLLM",
    ports: [8000],
    owner: "vllm",
    factsOf: ({ id, max_model_len: context }) => ({ ...factsByName(id), context }),
    contextAdvice: "Start it with a larger --max-model-len.",
    refuses: true,
    countsReply: true,
    takesTemplateArguments: true,
    repeatPenalty: "repetition_penalty",
  },
  {
    name: "LM Studio",
    ports: [1234],
    owner: "organization_owner",
    details: { path: () => "/api/v1/models", isOwn: (list) => list?.models?.[0]?.key !== undefined },
    factsOf({ id }, list) {
      const isIt = (instance: Details): boolean => instance.id === id;
      const model = list?.models.find((model: Details) => model.key === id || model.loaded_instances?.some(isIt));
      const instance = model?.loaded_instances?.find(isIt) ?? model?.loaded_instances?.[0];
      const { trained_for_tool_use: tools, vision, reasoning } = model?.capabilities ?? {};
      return {
        bytes: model?.size_bytes,
        parameters: parametersIn(model?.params_string),
        // One that is not loaded gets the context of the app's settings, which no route tells.
        context: instance?.config?.context_length,
        tools,
        vision,
        thinking: reasoning && true,
        thinkValues: reasoning?.allowed_options?.map((option: string) => SWITCHES[option] ?? option),
        isChat: model?.type !== "embedding",
        isLoaded: !!instance,
      };
    },
    contextAdvice: "Load the model with a larger context length.",
    takesEffortNone: true,
    repeatPenalty: "repeat_penalty",
  },
  {
    name: "Ollama",
    ports: [11434],
    owner: "library",
    // A model's owner is its namespace there, so any other than `library` is told by this route.
    details: { path: () => "/api/tags", isOwn: (tags) => typeof tags?.models?.[0]?.name === "string" },
    factsOf: ({ id }, tags) => ({
      ...factsByName(id),
      isRemote: isCloud(
        id,
        tags?.models.find(({ name }: Details) => name === id),
      ),
    }),
    takesEffortNone: true,
    contextAdvice: "Leave /v1 off the address, and agent sets the context itself.",
  },
];

export const UNKNOWN_KIND: ServerKind = {
  name: "the model server",
  ports: [],
  factsOf: ({ id, max_model_len, context_length }) => ({
    ...factsByName(id),
    context: max_model_len ?? context_length,
  }),
  contextAdvice: "Give the server a larger one.",
  countsReply: true,
};
