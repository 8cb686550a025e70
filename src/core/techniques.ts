/** What is done to help a small model. The config's `without` turns any of it off. */
export const TECHNIQUES = [
  "lowering",
  "coercion",
  "leaks",
  "names",
  "paths",
  "retries",
  "grammar",
  "repeats",
  "selection",
  "triage",
  "follow-up",
  "orientation",
  "careful-writes",
  "unfinished",
  "grounding",
  "second-try",
  "intent",
  "values",
  "labels",
  "brevity",
  "undo",
  "edits",
  "sources",
  "summaries",
] as const;

export type Technique = (typeof TECHNIQUES)[number];
export type Uses = (technique: Technique) => boolean;
