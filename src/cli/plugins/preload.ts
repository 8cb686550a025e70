// Bun's test runner loads this ahead of a plugin's tests.
import { provideOwnModules } from "../own-modules.ts";

provideOwnModules();
