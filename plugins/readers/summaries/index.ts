import type { Plugin } from "#plugin-api";

/**
 * For an overview, takes out what repeats and what no person would read, and checks a summary's names and numbers.
 * `mayCondense` is false where the user has named a way that needs the text as it came.
 */
export const summaries = ({ mayCondense = true } = {}): Plugin => ({
  name: "summaries",
  order: "last",
  beforeRead: async (input, ctx) => (await import("./prepare.ts")).prepare(input, ctx, mayCondense),
});
