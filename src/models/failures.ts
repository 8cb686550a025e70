import { AgentError, messageOf } from "../base/errors.ts";
import { TooDeep } from "../base/json.ts";
import { capitalized, shorten } from "../base/text.ts";
import { TooLong } from "../core/context/too-long.ts";
import { UnreadableCall } from "../core/model.ts";
import { baseOf } from "../system/address.ts";
import { type Endpoint, HttpError, reasonOf } from "./http.ts";

/** As Ollama, its MLX engine, llama-server, vLLM and LM Studio word it. */
const TOO_LONG = new RegExp(
  [
    "exceeds the (available |model's maximum )?context (length|size)",
    "exceed_context_size|longer than the (context|maximum model) length|maximum context length",
    "Trying to keep the first|Cannot truncate prompt|greater than the context length|Reached context length|context size has been exceeded",
  ].join("|"),
  "i",
);
const REQUEST_TOKENS =
  /(?:request|input length) \((\d+) tokens|(\d+) (?:in the messages|input tokens)|keep the first (\d+)/;
/** The errors of the servers' call parsers. Some are bare errors of Go's JSON and XML readers. */
const UNREADABLE_CALL = new RegExp(
  [
    String.raw`pars(e|ing)\b.*(tool|call|json|input at pos)|tool call|xml|invalid character|unexpected end of JSON|cannot unmarshal`,
    "tool '.*' not found|does not match the expected .*format|empty function name|undeclared .*function",
  ].join("|"),
  "i",
);

export function explainChatFailure(error: unknown, server: string, contextSize: number): AgentError {
  if (error instanceof AgentError) return error;
  const text = messageOf(error);
  if (TOO_LONG.test(text))
    return new TooLong(contextSize, Number(REQUEST_TOKENS.exec(text)?.slice(1).find(Boolean)) || undefined);
  if (error instanceof TooDeep || (UNREADABLE_CALL.test(text) && !(error instanceof HttpError && error.status < 500)))
    return new UnreadableCall(shorten(text, 200));
  const advice = /tool.choice|--jinja|support tools/i.test(text)
    ? "To describe the tools in the prompt instead, add --tool-mode prompt."
    : `Try again; if it persists, see ${server}'s log or try another model.`;
  if (error instanceof HttpError) {
    // From a proxy, these mean that nothing is behind it.
    const code = [502, 503, 504].includes(error.status) ? "ollama_unreachable" : "model_failed";
    return new AgentError(code, `${capitalized(server)} answered ${error.status}: ${text}\n${advice}`);
  }
  const reason = text.startsWith("Did not receive done") ? "the stream ended early" : reasonOf(error);
  return new AgentError("model_failed", `${capitalized(server)}'s reply broke off: ${reason}\n${advice}`);
}

export function explainSetupFailure(error: unknown, { name, url }: Endpoint, advice: string): AgentError {
  if (error instanceof AgentError) return error;
  const answer = error instanceof HttpError ? `${error.status}: ${error.message}` : "with something else than its JSON";
  return new AgentError("ollama_unreachable", `${capitalized(name)} at ${baseOf(url)} answered ${answer}.\n${advice}`, {
    cause: error,
  });
}
