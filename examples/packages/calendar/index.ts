// A new kind of file, a command, and a dependency.
//   agent plugins add examples/packages/calendar
//   agent "when is the dentist?" < home.ics
//   agent agenda home.ics --from 2026-03-01
import { readFile } from "node:fs/promises";
import { definePlugin } from "pipe-agent";

interface Entry {
  start: string;
  line: string;
}

async function entriesIn(text: string): Promise<Entry[]> {
  // Loaded only when there is a calendar, since every run loads this file.
  const { default: ICAL } = await import("ical.js");
  const events = ICAL.Component.fromString(text).getAllSubcomponents("vevent");
  const entries = events.map((component) => {
    const { startDate, endDate, summary, location, description } = new ICAL.Event(component);
    const zone = component.getFirstProperty("dtstart")?.getFirstParameter("tzid");
    const rule = component.getFirstPropertyValue("rrule");
    const when = startDate.isDate
      ? `${startDate}, ${endDate.subtractDate(startDate).toSeconds() / 86_400} day(s)`
      : `${startDate} to ${endDate}`;
    const parts = [
      `${when}${zone ? ` (${zone})` : ""}: ${summary}`,
      location && `at ${location}`,
      rule && `repeats ${rule}`,
      component.getFirstPropertyValue("status") === "CANCELLED" && "cancelled",
      description?.replaceAll("\n", " "),
    ];
    return { start: String(startDate), line: parts.filter(Boolean).join("; ") };
  });
  return entries.sort((a, b) => a.start.localeCompare(b.start));
}

export default definePlugin({
  name: "calendar",
  converters: [
    {
      name: "ics",
      suits: ({ opening }) => /^\s*BEGIN:VCALENDAR/i.test(opening),
      async convert(file) {
        const lines = (await entriesIn(await file.text())).map(({ line }) => line);
        return lines.join("\n") || "The calendar has no events.";
      },
    },
  ],
  commands: [
    {
      name: "agenda",
      summary: "List the events of a calendar by their first day",
      usage: "FILE...",
      flags: { from: { type: "string", description: "The first day, as 2026-03-01" } },
      async run({ words, flags: { from = "" } }, { print }) {
        for (const path of words)
          for (const entry of await entriesIn(await readFile(path, "utf8")))
            if (entry.start >= from) print(entry.line, entry);
      },
    },
  ],
});
