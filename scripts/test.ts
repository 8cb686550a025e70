// Builds the executable, runs the tests against it, and ends with one line of totals.
import { compile } from "../build.ts";
import { runTests } from "./run-tests.ts";

await compile();

process.exit(await runTests(process.argv.slice(2)));
