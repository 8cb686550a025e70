import { isObject } from "../base/json.ts";
import { suggestion } from "../base/text.ts";
import { type MergedConfig, withoutShape } from "../config/merge.ts";
import type { Config } from "../config/schema.ts";
import { thinkFor } from "../core/model.ts";
import type { Settings } from "../core/run-context.ts";
import type { Uses } from "../core/techniques.ts";
import type { Toolbox } from "../core/toolbox.ts";
import { matchesTool, type ServerInfo } from "../core/tools.ts";
import { AnswerFormat } from "../schema/answer-format.ts";

/** What one run may set for itself. `tools` only narrows what the config offers. */
export type RunSettings = Pick<Config, "model" | "schema" | "choice" | "tools" | "systemPrompt">;

const DEFAULT_MAX_STEPS = 12;
const DEFAULT_MAX_PARTS = 20;

export function withSettings(config: MergedConfig, own: RunSettings = {}): MergedConfig {
  return {
    ...withoutShape(config, own),
    ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined)),
  };
}

export const techniquesOf =
  ({ without }: Config): Uses =>
  (technique) =>
    !without?.includes(technique);

export function settingsOf(config: MergedConfig, isChat = false): Settings {
  const { systemPrompt, yes, schema, choice, maxSteps = DEFAULT_MAX_STEPS } = config;
  return {
    systemPrompt,
    yes: !yes ? undefined : config.origins?.isYesProjects ? "project" : "user",
    projectPlugins: new Set(config.origins?.projectPlugins),
    maxSteps: maxSteps || Infinity,
    cwd: process.cwd(),
    toolMode: config.toolMode ?? "auto",
    think: thinkFor({ ...config, isChat }),
    answerFormat: AnswerFormat.of({
      schema: isObject(schema) ? schema : undefined,
      choice,
      isVerdict: !!config.filter,
    }),
    wantsCode: config.code,
    isChat,
    uses: techniquesOf(config),
    maxTokens: config.maxTokens,
    overflow: config.overflow ?? "auto",
    maxInput: config.maxInput,
    converters: config.converters,
    maxParts: config.maxParts ?? DEFAULT_MAX_PARTS,
    // In a batch the jobs go to the records.
    jobs: config.each ? 1 : (config.jobs ?? 1),
    isDryRun: config.dryRun,
  };
}

/** Says which of the globs match no tool. */
export function unmatchedRules(
  rule: string,
  globs: (string | undefined)[],
  { known }: Pick<Toolbox, "known">,
): string[] {
  const names = known.map(({ tool }) => tool);
  return globs.flatMap((glob) =>
    glob === undefined || known.some((tool) => matchesTool(glob, tool))
      ? []
      : `${rule} ${glob} matches no tool.${suggestion(glob, names)}`,
  );
}

/** Says what in a server's own profile can have no effect. */
export function profileFaults({ name: server, profile }: ServerInfo, toolbox: Toolbox): string[] {
  if (!profile) return [];
  const { readOnly = [], destructive = [], main = [], readFirst = [], lookUp = [], tools = {} } = profile;
  const known = toolbox.known.filter((tool) => tool.server === server);
  const reads = [...readFirst, ...lookUp, ...Object.values(tools).flatMap(({ followedBy }) => followedBy ?? [])];
  const names = reads.flatMap((read) => ("tool" in read ? read.tool : []));
  const rule = `In the profile of "${server}",`;
  return [
    ...unmatchedRules(rule, [...readOnly, ...destructive, ...main, ...Object.keys(tools), ...names], { known }),
    ...known.flatMap(({ tool, effect }) =>
      names.includes(tool) && effect !== "read"
        ? `${rule} ${tool} is never called, since readOnly does not list it.`
        : [],
    ),
  ];
}
