import type { Plugin } from "#plugin-api";
import { excel } from "./servers/excel.ts";
import { fetch } from "./servers/fetch.ts";
import { files } from "./servers/files.ts";
import { git } from "./servers/git.ts";
import { homeAssistant } from "./servers/home-assistant.ts";
import { memory } from "./servers/memory.ts";
import { playwright } from "./servers/playwright.ts";
import { postgres } from "./servers/postgres.ts";
import { redis } from "./servers/redis.ts";
import { sql, sqlite } from "./servers/sqlite.ts";

/** The profiles of well-known servers. Always on, but for a server whose entry has `profile: false`. */
export const servers = (): Plugin => ({
  name: "servers",
  profiles: [files, sql, sqlite, git, memory, fetch, playwright, redis, excel, postgres, homeAssistant],
});
