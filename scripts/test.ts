// Builds the executable, runs the tests against it, and ends with one line of totals.
import "../build.ts";
import { runTests } from "./run-tests.ts";

process.exit(await runTests(process.argv.slice(2)));
