import { afterAll, expect, test } from "bun:test";
import { changedAndUndone } from "../support/random-changes.ts";

const FIRST = Number(process.env.UNDO_FIRST ?? 1);
const RUNS = Number(process.env.UNDO_RUNS ?? 24);
/** Much of a trial is waiting, for a server to start or for a killed call to end. */
const TOGETHER = 8;
let changed = 0;

test.each(Array.from({ length: Math.ceil(RUNS / TOGETHER) }, (_, at) => FIRST + at * TOGETHER))(
  "random changes with kills lose no bytes and are undone exactly, with the seeds from %d",
  async (first) => {
    const seeds = Array.from({ length: TOGETHER }, (_, at) => first + at);
    for (const [at, { before, after, lost, hasChanged }] of (
      await Promise.all(seeds.map(changedAndUndone))
    ).entries()) {
      expect({ seed: seeds[at], lost, tree: after }).toEqual({ seed: seeds[at], lost: [], tree: before });
      changed += Number(hasChanged);
    }
  },
  120_000,
);

afterAll(() => {
  console.error(`${changed} of ${RUNS} trials had something to undo.`);
  expect(changed * 2).toBeGreaterThan(RUNS);
});
