import type { Middleware } from "../../core/model.ts";
import { lowerParameters } from "../../schema/lower.ts";

/** Rewrites each tool's schema in the keywords that reach a model. */
export const lowering: Middleware = (request, next) =>
  next({
    ...request,
    tools: request.tools.map((tool) => ({ ...tool, inputSchema: lowerParameters(tool.inputSchema) })),
  });
