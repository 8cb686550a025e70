import type { Attachment } from "../core/messages.ts";
import type { RunContext } from "../core/run-context.ts";

/** A text of the host's own, which needs no name. */
export const asAttachments = (text: string): Attachment[] => [{ name: "stdin", text }];

export const tokensIn = ({ meter }: RunContext, attachments: Attachment[]): number =>
  attachments.reduce((sum, { text }) => sum + meter.text(text), 0);
