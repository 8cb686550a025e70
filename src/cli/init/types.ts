// What lets an editor and `tsc` check a project's plugins, with the package installed or not.

/** Each module that users import, and the source file behind it. */
export const ENTRIES = {
  "pipe-agent": "src/index",
  "pipe-agent/plugins": "plugins/index",
  "pipe-agent/testing": "src/testing",
};

/** A project's copy has inner names of its own, since they would clash with those of an installed package. */
export function projectTypes(bundled: string): string {
  const entries = Object.entries(ENTRIES).map(
    ([name, path]) => `declare module "${name}" {\nexport * from "pipe-agent/local/${path}";\n}\n`,
  );
  return bundled.replaceAll('"pipe-agent/internal/', '"pipe-agent/local/') + entries.join("");
}

export const TSCONFIG = {
  compilerOptions: {
    target: "ESNext",
    module: "Preserve",
    moduleResolution: "bundler",
    strict: true,
    allowImportingTsExtensions: true,
    noEmit: true,
  },
};
