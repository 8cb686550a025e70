// What the model may choose from in a step.

import { editedPlaceOf } from "../../../plugins/lib/edited-place.ts";
import type { Narrowing } from "../../core/plugin.ts";
import type { Tool } from "../../core/tools.ts";
import type { Choice, Finish, Offer } from "./questions.ts";
import { hasFailedOrFoundNothing, hasTried } from "./rules.ts";
import type { Progress } from "./transcript.ts";

/** The most reads after which a model that has not found the answer is still told to look. */
const MOST_READS = 3;

const isRead = ({ likelyEffect }: Tool): boolean => likelyEffect !== "change";

/** An answer that rests on no data may be a long text, which is best written as text, in a request of its own. */
const finishOf = ({ need, calls }: Progress, isQuestion: boolean): Offer["finish"] =>
  isQuestion ? ["answer", "found"] : need || calls.length > 0 ? ["answer"] : [];

/** Every tool, and the way to finish. Only a plugin, such as that of `--require-tool`, may narrow that. */
export function firstOffer(
  progress: Progress,
  { mayCall }: Narrowing,
  { isQuestion, forced }: { isQuestion: boolean; forced?: Tool[] },
): Offer {
  const { tools } = progress;
  // A helper, such as the reader of a cut result, is added after the narrowing.
  const open = tools.filter(
    ({ name, onDemand }) => (onDemand && !forced) || (forced ?? mayCall ?? tools).some((tool) => tool.name === name),
  );
  return forced
    ? { open, remark: `Pick one of: ${open.map(({ name }) => name).join(", ")}.` }
    : { open, finish: finishOf(progress, isQuestion) };
}

/** The offer once more, where the records speak against the model's choice. It then has its way. */
export function secondOffer(
  progress: Progress,
  offer: Offer,
  choice: Choice | Finish,
  isQuestion: boolean,
): Offer | undefined {
  const { calls, need } = progress;
  if ("tool" in choice) {
    if (isRead(choice.tool)) return undefined;
    if (isQuestion)
      return {
        ...offer,
        remark: "Change something only if the task says to. If it is a question, look it up or finish.",
      };
    // Told of a file that deploys, a small model edits it and then wants to deploy it, by a move.
    const place = choice.arguments?.[choice.tool.roles.places[0] ?? ""];
    const isEdited = calls.some(({ change }) => change?.lines && change.targets.includes(String(place)));
    const remark = `${place} is changed, as the task says. Go on only if it asks for ${choice.tool.name} too, and else finish.`;
    return isEdited && !editedPlaceOf(choice.tool) ? { ...offer, remark } : undefined;
  }
  if (!choice.isFound && calls.length < MOST_READS && offer.open.some(isRead))
    return { ...offer, remark: "You have not found it yet. Look it up, if a tool can." };
  if (need === "change" && !hasTried(progress))
    return {
      ...offer,
      remark: "Nothing has been changed yet. If a tool can do the task, call it. If none can, finish.",
    };
  if (
    calls.at(-1)?.likelyEffect === "read" &&
    hasFailedOrFoundNothing(calls.at(-1)) &&
    !hasFailedOrFoundNothing(calls.at(-2))
  )
    return { ...offer, remark: "That brought nothing. Try other values, if there are any to try." };
  const [failed, other] = calls
    .filter(({ likelyEffect }) => likelyEffect === "change")
    .slice(-2)
    .reverse();
  if (failed?.status !== "error" || failed.held || hasFailedOrFoundNothing(other)) return undefined;
  return {
    ...offer,
    remark: `Your ${failed.tool} failed, so that is not done. Make it with other values, if it can be done.`,
  };
}

/** The same offer, with the word that a call was made before. */
export const offerAfterRepeat = (offer: Offer, { name }: Tool): Offer => ({
  ...offer,
  remark: `That call of ${name} is of no use now. Give other values, or take another step.`,
});
