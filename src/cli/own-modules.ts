const MODULES = {
  "pipe-agent": () => import("../index.ts"),
  "pipe-agent/plugins": () => import("../../plugins/index.ts"),
  "pipe-agent/testing": () => import("../testing.ts"),
};

/** Lets a user's files import our modules with no `node_modules` beside them. */
export function provideOwnModules(): void {
  Bun.plugin({
    name: "pipe-agent",
    setup(build) {
      for (const [name, load] of Object.entries(MODULES))
        build.module(name, async () => ({ exports: { ...(await load()) }, loader: "object" }));
    },
  });
}
