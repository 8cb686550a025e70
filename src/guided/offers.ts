// What the model may choose from in a step.
import type { Narrowing } from "../core/plugin.ts";
import type { Tool } from "../core/tools.ts";
import { editedPlaceOf } from "./arguments.ts";
import type { Choice, Finish, Offer } from "./forms.ts";
import { hasChanged, hasTried, isSetback } from "./rules.ts";
import type { Progress } from "./transcript.ts";

/** With one server, before a change; and before a question is given up. */
const MOST_LOOKS = 3;

const isLook = ({ likelyEffect }: Tool): boolean => likelyEffect !== "change";

/** Once it has looked, a model that is asked for a next step would go on to every other way of looking. */
function towardsChange(tools: Tool[], { calls }: Progress): Tool[] {
  const isUsed = ({ server, tool }: Tool): boolean =>
    calls.some((call) => call.server === server && call.tool === tool);
  return tools.filter(
    (tool) =>
      tool.likelyEffect !== "read" ||
      tool.onDemand ||
      (calls.length < MOST_LOOKS && isUsed(tool)) ||
      !calls.some(({ server }) => server === tool.server),
  );
}

/** An answer that rests on no data may be a long text, which is best written as text, in a request of its own. */
const finishOf = ({ need, calls }: Progress, isQuestion: boolean): Offer["finish"] =>
  isQuestion ? ["answer", "found"] : need || calls.length > 0 ? ["answer"] : [];

export function firstOffer(
  progress: Progress,
  { mayCall, hasRead }: Narrowing,
  { isQuestion, forced }: { isQuestion: boolean; forced?: Tool[] },
): Offer {
  const { tools, calls, need } = progress;
  // A helper, such as the reader of a cut result, is added after the narrowing.
  const allowed = tools.filter(
    ({ name, onDemand }) => (onDemand && !forced) || (forced ?? mayCall ?? tools).some((tool) => tool.name === name),
  );
  if (forced) return { open: allowed, remark: `Pick one of: ${allowed.map(({ name }) => name).join(", ")}.` };
  const owesChange = need === "change" && !hasTried(progress);
  // A model that stops at its first error or empty result has tried nothing. After a second in a row, it may give up.
  const isEarly = (owesChange && !calls.some(isSetback)) || (isSetback(calls.at(-1)) && !isSetback(calls.at(-2)));
  const mustLook = isQuestion && calls.length === 0 && !hasRead;
  const open = owesChange ? towardsChange(allowed, progress) : mustLook ? allowed.filter(isLook) : allowed;
  return { open, finish: isEarly && open.length > 0 ? undefined : finishOf(progress, isQuestion) };
}

/** The offer once more, where the records speak against the model's choice. It then has its way. */
export function secondOffer(
  { calls }: Progress,
  offer: Offer,
  choice: Choice | Finish,
  isQuestion: boolean,
): Offer | undefined {
  if ("tool" in choice) {
    if (isLook(choice.tool)) return undefined;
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
  const looks = offer.open.filter(isLook);
  if (!choice.isFound && calls.length < MOST_LOOKS && looks.length > 0)
    return { open: looks, remark: "You have not found it yet. Look it up." };
  const [failed, other] = calls
    .filter(({ likelyEffect }) => likelyEffect === "change")
    .slice(-2)
    .reverse();
  if (failed?.status !== "error" || failed.held || isSetback(other)) return undefined;
  return {
    ...offer,
    remark: `Your ${failed.tool} failed, so that is not done. Make it with other values, if it can be done.`,
  };
}

/** What is left when a tool is of no use. That is a second best, on which no further change is made. */
export function offerWithout(
  progress: Progress,
  { open }: Offer,
  useless: Tool,
  { isQuestion, isForced }: { isQuestion: boolean; isForced: boolean },
): Offer {
  const mayChange = !(isQuestion || hasChanged(progress) || editedPlaceOf(useless));
  return {
    open: open.filter((tool) => tool !== useless && (mayChange || isLook(tool))),
    finish: isForced ? undefined : finishOf(progress, isQuestion),
    remark: `Not ${useless.name}: that is of no use now.`,
  };
}
