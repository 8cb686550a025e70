/** The marks with which chat templates open and close a turn: ChatML, Llama, DeepSeek, Gemma and Mistral's. */
const CONTROL_TOKEN = new RegExp(
  [
    String.raw`<(?=[|｜][^\s<>]{1,40}>|\w{1,20}\|>)`,
    String.raw`<(?=(?:start|end)_of_\w+>|/s>|[be]os>|/?tool_response>|</?SYS>>)`,
    String.raw`\[(?=/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS|TOOL_CALLS)\])`,
  ].join("|"),
  "g",
);

export const hasControlToken = (text: string): boolean => text.search(CONTROL_TOKEN) >= 0;

/** Ollama reads such a mark inside a message as the real token, so text could fake a turn. A space makes it plain text. */
export const defuse = (text: string): string => text.replace(CONTROL_TOKEN, "$& ");
