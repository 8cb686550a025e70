// A tool of one's own, with no server: small models are bad at counting days.
//   agent --plugin examples/own-tool.ts "How many days are there from 2026-03-03 to 2026-06-21?"
import { definePlugin } from "pipe-agent";

const DAY_MS = 86_400_000;
const date = { type: "string", format: "date", description: "YYYY-MM-DD" };

export default definePlugin({
  name: "dates",
  tools: [
    {
      name: "days_between",
      description: "Count the days from one date to another",
      inputSchema: { type: "object", properties: { from: date, to: date }, required: ["from", "to"] },
      // Without this, every call would be asked about.
      annotations: { readOnlyHint: true },
      // The arguments have passed the schema.
      run: ({ from, to }: { from: string; to: string }) => `${(Date.parse(to) - Date.parse(from)) / DAY_MS} days`,
    },
  ],
});
