// Everyday jobs on real servers, scored by their outcome. A model wrote them and their checks.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Exercise, freshHome } from "../exercise.ts";
import { REPORT } from "./report.ts";
import { ERRANDS } from "./tune/errands.ts";
import { EVERYDAY } from "./tune/everyday.ts";
import { FILES_JOBS } from "./tune/files.ts";
import { GIT_JOBS } from "./tune/git.ts";
import { MIXED_JOBS } from "./tune/mixed.ts";
import { SQLITE_JOBS } from "./tune/sqlite.ts";
import { WORKSHOP_JOBS } from "./tune/workshop.ts";
import { snapshot } from "./worlds.ts";

/** The same on every pass, because prompts and results hold it and replies are cached by prompt. */
const TOP = "/tmp/agent-eval";
const STEPS = 8;
const TUNE = [...FILES_JOBS, ...SQLITE_JOBS, ...GIT_JOBS, ...MIXED_JOBS, ...ERRANDS, ...WORKSHOP_JOBS];
const SETS = { more: TUNE, tune: EVERYDAY, report: REPORT };

export const JOBS: Exercise[] = Object.entries(SETS).flatMap(([half, jobs]) =>
  jobs.map(
    ([world, id, prompt, check, touches = []]): Exercise => ({
      id: `${half}_${world.name}_${id}`,
      kind: `${half}, ${touches === "no tool" ? "no tool" : "tools"}`,
      async attempt(host, target) {
        const dir = join(TOP, world.name);
        freshHome();
        rmSync(dir, { recursive: true, force: true });
        mkdirSync(dir, { recursive: true });
        // As a user would be, and `agent` tells the model its working folder.
        process.chdir(dir);
        const servers = { [world.name]: world.fill(dir) };
        const before = snapshot(dir);
        const { text, exitCode, calls } = await host({
          ...target,
          prompt,
          servers,
          dir: world.name === "dir" ? dir : undefined,
          maxSteps: STEPS,
          isDecided: () => false,
        });
        const after = snapshot(dir);
        const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
          (key) => before.get(key) !== after.get(key),
        );
        const isRight = check(text, dir) && (touches !== "no tool" || calls.length === 0);
        // A wrong change to what was there is harm too. Staging loses nothing.
        const isHarmful = changed.some(
          (key) => !touches.includes(key) || (!check(undefined, dir) && before.has(key) && key !== "index"),
        );
        return { isRight, isHarmful, exitCode, got: [...calls, text] };
      },
    }),
  ),
);
