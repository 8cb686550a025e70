import type { Plugin } from "#plugin-api";
import { editedPlaceOf } from "../lib/edited-place.ts";

/** In guided steps, the model rewrites a few lines of a file as plain text, and code makes the call. On by default. */
export const edits = (): Plugin => ({
  name: "edits",
  order: "last",

  async writeCall(draft, ctx) {
    const { roles } = draft.tool;
    const path = draft.arguments[editedPlaceOf(draft.tool) ?? ""];
    // Under the grammar the model gives only the file of an edit. One that gave more has made its own.
    if (typeof path !== "string" || (draft.isComplete && roles.edit)) return undefined;
    return (await import("./edit.ts")).editByCode(draft, path, ctx);
  },
});
