import type { MergedConfig } from "../config/merge.ts";
import type { Config } from "../config/schema.ts";
import { isObject } from "../core/json.ts";
import type { Model } from "../core/model.ts";
import { AnswerShape } from "../core/shaped-answer.ts";
import type { Settings } from "../core/task.ts";
import type { Uses } from "../core/techniques.ts";
import { suggestion } from "../core/text.ts";
import type { Toolbox } from "../core/toolbox.ts";
import { matchesTool } from "../core/tools.ts";
import { RepairingModel } from "../repair/repairing-model.ts";

const DEFAULT_MAX_STEPS = 12;
const DEFAULT_MAX_PARTS = 20;

export const techniquesOf =
  ({ without }: Config): Uses =>
  (technique) =>
    !without?.includes(technique);

export function settingsOf(config: MergedConfig, toolbox: Toolbox, isChat = false): Settings {
  const { systemPrompt, yes, requireTool, schema, choice, maxSteps = DEFAULT_MAX_STEPS } = config;
  return {
    systemPrompt,
    yes: !yes ? undefined : config.origins?.isYesProjects ? "project" : "user",
    projectPlugins: new Set(config.origins?.projectPlugins),
    maxSteps: maxSteps || Infinity,
    requireTool,
    think: config.think ?? (isChat || toolbox.offered.length > 0 ? undefined : false),
    answerShape: AnswerShape.of({ schema: isObject(schema) ? schema : undefined, choice }),
    uses: techniquesOf(config),
    maxTokens: config.maxTokens,
    overflow: config.overflow ?? "combine",
    maxParts: config.maxParts ?? DEFAULT_MAX_PARTS,
    // In a batch the jobs go to the records.
    jobs: config.each ? 1 : (config.jobs ?? 1),
    isDryRun: config.dryRun,
  };
}

export function withRepairs(model: Model, config: Config): Model {
  const { toolMode = "auto" } = config;
  return new RepairingModel(
    model,
    toolMode === "auto" ? !model.supports.tools : toolMode === "prompt",
    techniquesOf(config),
  );
}

/** Says which of the globs match no tool. */
export function unmatchedRules(rule: string, globs: (string | undefined)[], { known }: Toolbox): string[] {
  const names = known.map(({ tool }) => tool);
  return globs.flatMap((glob) =>
    glob === undefined || known.some((tool) => matchesTool(glob, tool))
      ? []
      : `${rule} ${glob} matches no tool.${suggestion(glob, names)}`,
  );
}
