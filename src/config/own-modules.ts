export type Modules = Record<string, () => Promise<object>>;

/** Lets a user's files import these modules with no `node_modules` beside them. */
export function provideModules(modules: Modules): void {
  Bun.plugin({
    name: "pipe-agent",
    setup(build) {
      for (const [name, load] of Object.entries(modules)) {
        build.module(name, async () => ({ exports: { ...(await load()) }, loader: "object" }));
      }
    },
  });
}
