import { AgentError } from "../base/errors.ts";
import type { Model } from "../core/model.ts";

/** For commands that only look at the tools or call one. */
export const NO_MODEL: Model = {
  name: "",
  // With no context to fit, no result is cut for room.
  contextSize: Number.MAX_SAFE_INTEGER,
  supports: { tools: true, thinking: false, vision: true },
  reply: () => Promise.reject(new AgentError("internal", "This command has no model.")),
};
