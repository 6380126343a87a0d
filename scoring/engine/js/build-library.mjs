// Bundles a library with the page runtime, once for all the pages that use it.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

const REEXPORT = /^export \{([^}]*)\} from ['"]([^'"]+)['"];?$/;
const HARMLESS = /^(\/\/.*|\/\*.*\*\/|["']use client["'];?|)$/;
const BARE_IMPORT = /^import (['"][^'"]+['"]);?$/;
const MEDIA = [".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".woff", ".woff2", ".ttf", ".otf", ".eot"];

/** An index that only passes exports on is made to load each on first use, so a page pays for what it imports. */
const lazyIndexes = {
  name: "lazy-indexes",
  setup(build) {
    build.onLoad({ filter: /[\\/]index\.m?js$/ }, async ({ path }) => {
      const code = ['Object.defineProperty(exports, "__esModule", { value: true });'];
      for (const line of (await readFile(path, "utf8")).split("\n").map((text) => text.trim())) {
        const [, names, from] = REEXPORT.exec(line) ?? [];
        if (BARE_IMPORT.test(line)) code.push(`require(${BARE_IMPORT.exec(line)[1]});`);
        else if (!from && !HARMLESS.test(line)) return null;
        for (const [, inner, outer = inner] of names?.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g) ?? []) {
          const getter = `get: () => require(${JSON.stringify(from)}).${inner}`;
          code.push(`Object.defineProperty(exports, "${outer}", { enumerable: true, ${getter} });`);
        }
      }
      return code.length > 30 && path.endsWith(".js") ? { contents: code.join("\n") } : null;
    });
  },
};

/** A package's CommonJS files would be second copies of its components, which the catalogue does not know. */
function preferModules(specifier, folder) {
  const [, name, below] = /^((?:@[^/]+\/)?[^/]+)\/(?:lib|cjs)(\/.*)?$/.exec(specifier) ?? [];
  const twin = `${name}/es${below ?? ""}`;
  return name && ["", ".js"].some((end) => existsSync(join(folder, "node_modules", twin + end))) ? twin : specifier;
}

/** `facts` is what the runtime needs to know beside the modules. */
export async function buildLibrary(esbuild, { folder, specifiers, facts }) {
  const quote = JSON.stringify;
  const modules = specifiers.map((name) => `${quote(name)}: () => require(${quote(preferModules(name, folder))}),`);
  const contents = [
    `import { startReact } from ${quote(join(import.meta.dirname, "runtime.js"))};`,
    `startReact({ ...${quote(facts)}, modules: { __proto__: null,`,
    ...modules,
    "} });",
  ].join("\n");
  try {
    const { outputFiles } = await esbuild.build({
      stdin: { contents, resolveDir: folder },
      outfile: "/library.js",
      write: false,
      bundle: true,
      minify: true,
      format: "iife",
      mainFields: ["browser", "module", "main"],
      define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
      loader: Object.fromEntries(MEDIA.map((ending) => [ending, "dataurl"])),
      legalComments: "none",
      tsconfigRaw: {},
      logLevel: "silent",
      plugins: [lazyIndexes],
    });
    const text = (ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
    return { script: text(".js"), style: text(".css") };
  } catch (error) {
    if (!error.errors?.length) throw error;
    const [{ text, location }] = error.errors;
    const file = location?.file === "<stdin>" ? (specifiers[location.line - 3] ?? "") : "";
    return { error: { text: text.replaceAll(folder, "").replace(/\S*node_modules\//g, ""), file, line: 0 } };
  }
}
