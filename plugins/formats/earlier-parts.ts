import type { Attachment } from "#plugin-api";

/** Makes the texts that releases up to 0.3.0 hashed for an attachment. Their `--out` files know it by those. */
export const earlierParts = new WeakMap<Attachment, () => Promise<Attachment[]>>();

/** The first of a file's attachments stands for the whole file. */
export function withEarlierParts(attachments: Attachment[], make: () => Promise<Attachment[]>): Attachment[] {
  for (const [at, attachment] of attachments.entries()) earlierParts.set(attachment, at === 0 ? make : async () => []);
  return attachments;
}
