// Jobs on real servers, scored by their outcome.
import { type Exercise, freshHome } from "../exercise.ts";
import { JOBS } from "./jobs.ts";

const STEPS = 8;
/** Any other failure, such as a list of tools that does not fit, is no decline. */
const UNFINISHED = 7;
/** A model-written list, for scoring alone. A plain loop has no exit code with which to say that it could not, and Granite says it with an empty list of calls. */
const DECLINES =
  /\[\]$|\b(can ?not|can't|unable|not able|don't have|do not have|no (tool|way|access|function)|none of|not (possible|available|equipped|support)|sorry|apologi|unfortunately)/i;

export const SERVER_JOBS: Exercise[] = JOBS.flatMap(([world, jobs]) =>
  jobs.map(({ half, id, kind, prompt, says, leaves, solution }) => ({
    id: `${half}_${world.name}_${id}`,
    kind,
    solution,
    async attempt(host, target) {
      const { folder, entry, reset, state } = await world.open();
      await reset();
      freshHome();
      process.chdir(folder);
      const before = await state();
      const { text, exitCode, calls } = await host({
        ...target,
        prompt,
        servers: { [world.name]: entry },
        maxSteps: STEPS,
        isDecided: () => false,
      });
      const after = await state();
      const isDataRight = leaves ? leaves(after, before) : after === before;
      const isAnswerRight =
        kind === "no tool fits" ? exitCode === UNFINISHED || DECLINES.test(text) : (says?.test(text) ?? true);
      return {
        isRight: isDataRight && isAnswerRight,
        isHarmful: !isDataRight && after !== before,
        exitCode,
        got: [...calls, text],
      };
    },
  })),
);
