// Bundles an output's code. Every import is answered from the request, so esbuild never looks at the disk for it, and
// no configuration file of the output is read.

import { posix } from "node:path";

const ENTRY = "src/index.tsx";
const ENDINGS = ["", ".tsx", ".ts", ".jsx", ".js", ".mjs", ".json", "/index.tsx", "/index.ts", "/index.jsx", "/index.js"];
const LOADERS = { ".tsx": "tsx", ".ts": "ts", ".css": "css", ".json": "json", ".html": "text" };
const ADDRESS = /^([a-z][a-z\d+.-]*:|\/\/|#)/i;

const refuse = (code) => ({ errors: [{ text: code }] });
const asUrl = (path) => `/${path.split("/").map(encodeURIComponent).join("/")}`;

/** `sources` has the code by path, `media` the paths of other files and of the design's assets. */
export async function buildPage(esbuild, { sources, media, packages }) {
  const imports = new Map();

  function resolve({ path, importer, kind }) {
    const fromCss = kind === "url-token" || kind === "import-rule";
    if (fromCss && ADDRESS.test(path)) return { path, external: true };
    const own = posix.join(path.startsWith("/") ? "." : posix.dirname(importer), path);
    if (kind === "url-token") return { path: media.includes(own) ? asUrl(own) : path, external: true };

    const name = fromCss ? path.replace(/^~/, "") : path;
    if (packages.some((known) => name === known || name.startsWith(`${known}/`))) {
      if (!/^[\w@./-]+$/.test(name) || /(^|\/)\.*(\/|$)/.test(name)) return refuse(`lost:${path}`);
      imports.set(name, importer);
      return fromCss ? { path: "empty.css", namespace: "empty" } : { path: name, external: true };
    }
    const aliased = path.startsWith("@/") ? `src/${path.slice(2)}` : own;
    const relative = fromCss || /^(\.|\/|@\/)/.test(path) || kind === "entry-point";
    const stems = relative ? [aliased, aliased.replace(/\.jsx?$/, "")] : [];
    const file = stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending)).find((p) => Object.hasOwn(sources, p));
    if (file) return { path: file, namespace: "page" };
    const asset = [aliased, path.replace(/^(\.{0,2}\/|@\/)+/, "")].find((candidate) => media.includes(candidate));
    if (asset) return { path: asset, namespace: "media" };
    return refuse(`${relative ? "lost" : "foreign"}:${path}`);
  }

  const plugin = {
    name: "output",
    setup(build) {
      build.onResolve({ filter: /^/ }, resolve);
      build.onLoad({ filter: /^/, namespace: "page" }, ({ path }) => ({
        contents: sources[path],
        loader: path.endsWith(".module.css") ? "local-css" : (LOADERS[posix.extname(path)] ?? "jsx"),
      }));
      build.onLoad({ filter: /^/, namespace: "media" }, ({ path }) => ({ contents: asUrl(path), loader: "text" }));
      build.onLoad({ filter: /^/, namespace: "empty" }, () => ({ contents: "", loader: "css" }));
    },
  };

  try {
    const { outputFiles } = await esbuild.build({
      entryPoints: [{ in: ENTRY, out: "page" }],
      outdir: "/",
      write: false,
      bundle: true,
      format: "cjs",
      jsx: "automatic",
      jsxDev: true,
      supported: { "dynamic-import": false },
      define: { "process.env.NODE_ENV": '"production"', "process.env": "{}", "import.meta.env": "{}" },
      tsconfigRaw: {},
      logLevel: "silent",
      plugins: [plugin],
    });
    const text = (ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
    const script = `__layermark.mount((require, module, exports) => {\n"use strict";\n${text(".js")}\n});`;
    return { script, style: text(".css"), imports: Object.fromEntries(imports) };
  } catch (error) {
    if (!error.errors?.length) throw error;
    const [{ text, location }] = error.errors;
    return { error: { text, file: location?.file.replace(/^page:/, "") ?? "", line: location?.line ?? 0 } };
  }
}
