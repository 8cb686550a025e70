/** What launchers such as npx and uvx need to find programs, certificates and the network, and no credentials. */
const INHERITED = new RegExp(
  `^(${[
    "PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_[A-Z]+|XDG_[A-Z_]+",
    "(HTTPS?|ALL|NO)_PROXY",
    "SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|UV_(NATIVE_TLS|SYSTEM_CERTS|CACHE_DIR)",
    "APPDATA|LOCALAPPDATA|USERPROFILE|SYSTEMROOT|SYSTEMDRIVE|PROGRAMFILES|COMSPEC|PATHEXT|TEMP|TMP",
  ].join("|")})$`,
  "i",
);

export function shortEnvironment(own: Record<string, string> = {}): Record<string, string | undefined> {
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))), ...own };
}
