/** mcphost's settings that have another name here. Each is both a flag and a key there. */
export const MCPHOST_RENAMED: Record<string, string> = { "provider-url": "host", "provider-api-key": "apiKey" };

/** Those that we do not have, and what to say of each. */
export const MCPHOST_UNUSED: Record<string, string> = {
  compact: "the output is always plain.",
  stream: "the answer streams where that is safe.",
  "tls-skip-verify": "certificates are always checked. To trust one, set NODE_EXTRA_CA_CERTS.",
};

/** Going on without these would lose a conversation that the user means to keep. */
export const MCPHOST_REFUSED = ["session", "load-session", "save-session"];

export const refusalOf = (name: string): string =>
  `mcphost's ${name} is not supported: agent neither reads nor writes its session files. Use --session NAME.`;
