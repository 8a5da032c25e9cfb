// Bundles the extension into dist/, with the licences of everything in the bundle.

import fs from "node:fs";
import path from "node:path";

import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

const packages = Object.keys(metafile.inputs).flatMap(
  (file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = [];
for (const folder of new Set(["../..", ...packages])) {
  const title = packages.includes(folder) ? path.basename(folder) : "grimoire";
  for (const name of fs.readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name))) {
    notices.push(`=== ${title} ===\n\n${fs.readFileSync(path.join(folder, name), "utf8")}`);
  }
}
fs.writeFileSync("dist/LICENSES.txt", notices.join("\n\n"));
