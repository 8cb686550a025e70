// Lets the model write a few drafts unasked. Any other change is still put to a person.
//   agent --plugin examples/approve-by-rule.ts --mcp "npx -y @modelcontextprotocol/server-filesystem ." "..."
import { dirname, resolve } from "node:path";
import { definePlugin, matchesTool } from "pipe-agent";

const DRAFTS = resolve("drafts");
const MOST_UNASKED = 3;

export default definePlugin({
  name: "approve-drafts",
  state: () => ({ approved: 0 }),
  approveToolCall(call, { state }) {
    if (!matchesTool("filesystem/write_file", call)) return;
    // Resolved first, so that "drafts/../notes.txt" is no draft.
    const isDraft = dirname(resolve(String(call.arguments.path))) === DRAFTS;
    return isDraft && ++state.approved <= MOST_UNASKED ? "allow" : "ask";
  },
});
