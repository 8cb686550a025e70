// Generated.
/// <reference path="./pipe-agent.d.ts" />
export * from "pipe-agent/internal/src/testing";
