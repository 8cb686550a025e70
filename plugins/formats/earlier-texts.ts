import type { Attachment } from "#plugin-api";

/** Makes the text that release 0.1.0 made of an attachment's file, or null for a further part. An old `--out` file knows it by that. */
export const earlierTexts = new WeakMap<Attachment, () => Promise<string | null>>();
