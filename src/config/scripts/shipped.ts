import commitMessage from "../../../examples/scripts/commit-message.md" with { type: "text" };
import extract from "../../../examples/scripts/extract.md" with { type: "text" };
import label from "../../../examples/scripts/label.md" with { type: "text" };
import triage from "../../../examples/scripts/triage.md" with { type: "text" };

/** The scripts that are inside the executable. */
export const SHIPPED: Record<string, string> = { "commit-message": commitMessage, extract, label, triage };
