const START_UP_MS = 150;

setTimeout(() => Bun.unsafe.setJITPolicy(1), START_UP_MS).unref();
// The bundler merges no chunks into a module that awaits at its top level, so this one imports nothing statically.
const { execute } = await import("./dispatch.ts");
await execute(process.argv.slice(2));

export {};
