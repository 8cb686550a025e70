import { AgentError, messageOf } from "../../base/errors.ts";
import { TooDeep } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { TooLong } from "../../context/too-long.ts";
import { UnreadableCall } from "../../core/model.ts";
import { HttpError, reasonOf } from "./client.ts";

/** Ollama's wordings before and since 0.30. */
const TOO_LONG = /exceeds the (available )?context (length|size)|exceed_context_size|longer than the context length/;
/** The errors of Ollama's call parsers. Some are bare errors of Go's JSON and XML readers. */
const UNREADABLE_CALL =
  /pars(e|ing)\b.*(tool|call|json)|tool call|xml|invalid character|unexpected end of JSON|cannot unmarshal|tool '.*' not found/i;

export function explainChatFailure(error: unknown, model: string, contextSize: number): AgentError {
  if (error instanceof AgentError) return error;
  const text = messageOf(error);
  if (TOO_LONG.test(text))
    return new TooLong(contextSize, Number(/request \((\d+) tokens/.exec(text)?.[1]) || undefined);
  if (error instanceof HttpError && error.status === 404) {
    return new AgentError("model_missing", `The model ${model} is not installed. Run: ollama pull ${model}`);
  }
  if (error instanceof TooDeep) return new UnreadableCall(text);
  if (UNREADABLE_CALL.test(text) && !(error instanceof HttpError && error.status < 500))
    return new UnreadableCall(shorten(text, 200));
  const advice = "Try again; if it persists, see Ollama's log or try another model.";
  if (error instanceof HttpError) {
    // From a proxy, these mean that nothing is behind it.
    return new AgentError(
      [502, 503, 504].includes(error.status) ? "ollama_unreachable" : "model_failed",
      `Ollama answered ${error.status}: ${text}\n${advice}`,
    );
  }
  const reason = text.startsWith("Did not receive done") ? "the stream ended early" : reasonOf(error);
  return new AgentError("model_failed", `Ollama's reply broke off: ${reason}\n${advice}`);
}

export function explainSetupFailure(error: unknown, base: string): AgentError {
  if (error instanceof AgentError) return error;
  const answer = error instanceof HttpError ? `${error.status}: ${error.message}` : "with something else than its JSON";
  const advice = "Check that --host or OLLAMA_HOST is Ollama's own address, with no /v1 or /api after it.";
  return new AgentError("ollama_unreachable", `Ollama at ${base} answered ${answer}.\n${advice}`, { cause: error });
}
