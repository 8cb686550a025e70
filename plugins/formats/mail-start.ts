// How a mail opens. This is apart from its reader, which is slow to load.

/** The line with which an mbox opens each message. */
export const ENVELOPE = /^From \S+ [^\n]{0,80}\d\d:\d\d[^\n]{0,80}\n(?=[!-9;-~]+:)/;

/** It opens with headers, among which are a sender and one that only a mail program writes. */
export function isMail(opening: string): boolean {
  const [headers = ""] = opening.split(/\r?\n\r?\n/, 1);
  const isOfProgram = /^(message-id|mime-version|received|return-path|content-(type|transfer-encoding)) ?:/im;
  // A long row of servers may push the sender out of the opening.
  return /^[!-9;-~]+ ?:/.test(headers) && /^(From|Received) ?:/im.test(headers) && isOfProgram.test(headers);
}
