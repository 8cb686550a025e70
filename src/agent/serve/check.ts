import type { ZodMiniObject } from "zod/mini";
import english from "zod/v4/locales/en.js";
import { AgentError } from "../../base/errors.ts";
import { suggestion } from "../../base/text.ts";

/** The value, if it has that form. It is not copied, so that long numbers keep their digits. */
export function checked<Form extends ZodMiniObject>(form: Form, value: unknown): Form["_zod"]["output"] {
  if (form.safeParse(value).success) return value as Form["_zod"]["output"];
  const known = Object.keys(form.shape);
  const faults = form.safeParse(value, { error: english().localeError }).error?.issues.map((issue) => {
    if (issue.code !== "unrecognized_keys") return `${issue.path.join(".")}: ${issue.message}.`;
    return `${issue.keys.join(", ")}: unknown key.${suggestion(issue.keys[0] ?? "", known)} A caller can set: ${known.join(", ")}.`;
  });
  throw new AgentError("usage", faults?.join("\n") ?? "");
}
