// `--filter`: grep by meaning.

import type { BatchOptions } from "../../agent/batch/run-batch.ts";
import { AgentError } from "../../base/errors.ts";
import { visible } from "../../base/text.ts";
import type { Config } from "../../config/schema.ts";
import type { Input } from "../../core/messages.ts";
import { VERDICT_ORDER } from "../../schema/answer-format.ts";
import type { Output } from "../output.ts";
import type { BatchMode } from "./mode.ts";

/** A longer record stays attached, where it can be searched. */
const LONGEST_INLINE = 4000;

/** With the question ahead of the record, a small model says yes to whatever is near the topic. */
function askedAfter({ prompt, attachments }: Input): Input {
  const record = attachments.find(({ name, text }) => name === "stdin" && text.length <= LONGEST_INLINE);
  if (!record) return { prompt, attachments };
  return {
    prompt: `Text: "${record.text.trim()}"\n\n${prompt}`,
    attachments: attachments.filter((one) => one !== record),
  };
}

export const filterOptions = (description: string): Partial<BatchOptions> => ({
  prompt: `Is it true that this text ${description}? ${VERDICT_ORDER}`,
  reword: askedAfter,
});

export function printingMatches({ invert, json, output }: Config, stdout: Output): BatchMode {
  function print(bytes: Uint8Array = new Uint8Array()): void {
    if (!json && !output) stdout.write(stdout.isTerminal ? visible(new TextDecoder().decode(bytes)) : bytes);
  }
  let matches = 0;
  return {
    open: print,
    take({ data, error }, { raw }) {
      if (error || (data === "yes") === !!invert) return false;
      matches++;
      print(raw);
      return true;
    },
    finish(hasFailures) {
      if (matches === 0 && !hasFailures) throw new AgentError("no_match", "No record fits.");
    },
  };
}
