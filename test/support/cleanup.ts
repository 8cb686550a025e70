import { afterEach, setDefaultTimeout } from "bun:test";

setDefaultTimeout(60_000);

const pending = [];

/** Runs after the current test, last in, first out. */
export const later = (cleanUp) => pending.push(cleanUp);

afterEach(async () => {
  for (const cleanUp of pending.splice(0).reverse()) await cleanUp();
});
