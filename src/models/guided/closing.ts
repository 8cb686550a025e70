import type { ModelReply, ModelRequest } from "../../core/model.ts";
import { isChange } from "./arguments.ts";
import { madeChanges, untoldNumber } from "./history.ts";
import type { Say } from "./in-words.ts";
import { answerRequest } from "./transcript.ts";

/** Asks for the answer, once the steps are over. */
export async function closing(request: ModelRequest, send: Say): Promise<ModelReply> {
  const { tools, messages, listener } = request;
  const changes = madeChanges(request);
  const isReport = changes.some(({ name }) => tools.every((tool) => tool.name !== name || isChange(tool)));
  const asked = answerRequest(request, isReport ? "report" : "answer");
  const last = messages.at(-1);
  if (!isReport || last?.role !== "tool" || last.callId === changes.at(-1)?.id) return send(asked);
  // A model that has read a figure after its change may reckon the change in once more.
  const draft = await send(asked, true);
  const number = untoldNumber(draft.text, request);
  const correction = `No result says ${number}. The last result was read after the change, and it is: ${last.text.slice(0, 200)}\nTell me again, with its figure.`;
  if (number) return send([...asked, { role: "assistant", text: draft.text }, { role: "user", text: correction }]);
  listener.text(draft.text);
  return draft;
}
