import { later } from "./cleanup.ts";

export const tarballOf = (files) =>
  new Bun.Archive(
    Object.fromEntries(
      Object.entries(files).map(([name, content]) => [
        `package/${name}`,
        name === "package.json" ? JSON.stringify(content) : content,
      ]),
    ),
    { compress: "gzip" },
  ).bytes();

/** A package registry on loopback, which the sandbox then uses. */
export function registry(box) {
  const [packages, tarballs, requests] = [{}, {}, []];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      const path = decodeURIComponent(new URL(url).pathname.slice(1));
      requests.push(path);
      if (tarballs[path]) return new Response(tarballs[path]);
      return packages[path] ? Response.json(packages[path]) : new Response("", { status: 404 });
    },
  });
  later(() => server.stop(true));
  box.env.NPM_CONFIG_REGISTRY = server.url.origin;
  async function publish(files) {
    const manifest = files["package.json"];
    const { name, version } = manifest;
    const path = `${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
    tarballs[path] = await tarballOf(files);
    const dist = { tarball: `${server.url}${path}`, integrity: `sha512-${Bun.SHA512.hash(tarballs[path], "base64")}` };
    const versions = { ...packages[name]?.versions, [version]: { ...manifest, dist } };
    packages[name] = { name, "dist-tags": { latest: version }, versions };
  }
  return { publish, requests };
}
