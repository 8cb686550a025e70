export { type AuditOptions, audit } from "./audit.ts";
export { calculator } from "./calculator.ts";
export { type ConfirmOptions, confirm } from "./confirm.ts";
export { type FilesOptions, files } from "./files.ts";
export { mayReach } from "./reach.ts";
export { requireTool } from "./require-tool.ts";
export { type SelectToolsOptions, selectTools } from "./select-tools.ts";
export { type ShellOptions, shell } from "./shell.ts";
export { type TruncateOptions, truncate } from "./truncate.ts";
