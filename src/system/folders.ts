import { join, resolve } from "node:path";

/** `node:os` takes half a millisecond to load, and is seldom needed. */
export const homeFolder = (): string => process.env.HOME || process.getBuiltinModule("node:os").homedir();

const xdg = (variable: string, fallback: string): string =>
  join(process.env[variable] || join(homeFolder(), fallback), "agent");

export const configFolder = (): string => xdg("XDG_CONFIG_HOME", ".config");
export const cacheFolder = (): string => xdg("XDG_CACHE_HOME", ".cache");
export const dataFolder = (): string => xdg("XDG_DATA_HOME", ".local/share");
export const stateFolder = (): string => xdg("XDG_STATE_HOME", ".local/state");

export const expandHome = (path: string): string => path.replace(/^~(?=$|[\\/])/, homeFolder);
export const resolvePath = (folder: string, path: string): string => resolve(folder, expandHome(path));
