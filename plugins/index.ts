export { type AuditOptions, audit } from "./guards/audit.ts";
export { type ConfirmOptions, confirm } from "./guards/confirm.ts";
export { requireTool } from "./guards/require-tool.ts";
export { mayReach } from "./lib/reach.ts";
export { calculator } from "./tools/calculator.ts";
export { type FilesOptions, files } from "./tools/files.ts";
export { type SelectToolsOptions, selectTools } from "./tools/select-tools.ts";
export { type ShellOptions, shell } from "./tools/shell.ts";
export { type TruncateOptions, truncate } from "./tools/truncate.ts";
