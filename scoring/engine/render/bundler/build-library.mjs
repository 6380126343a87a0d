// Bundles a library with the page runtime, once for all the pages that use it.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FOR_BROWSER, outputsOf } from "./build-common.mjs";

/** @typedef {typeof import("esbuild")} Esbuild */

const quote = JSON.stringify;
const REEXPORT = /^export \{([^}]*)\} from ['"]([^'"]+)['"];?$/;
const HARMLESS = /^(\/\/.*|\/\*.*\*\/|["']use client["'];?|)$/;
const BARE_IMPORT = /^import (['"][^'"]+['"]);?$/;
const VUE_FLAGS = {
  __VUE_OPTIONS_API__: "true",
  __VUE_PROD_DEVTOOLS__: "false",
  __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
};
const MEDIA = [".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".woff", ".woff2", ".ttf", ".otf", ".eot"];

/**
 * This plugin makes an index of re-exports load each on first use, so that a page pays only for what it imports.
 * @type {import("esbuild").Plugin}
 */
const lazyIndexes = {
  name: "lazy-indexes",
  setup(build) {
    build.onLoad({ filter: /[\\/]index\.m?js$/, namespace: "file" }, async ({ path }) => {
      const code = ['Object.defineProperty(exports, "__esModule", { value: true });'];
      for (const line of (await readFile(path, "utf8")).split("\n").map((text) => text.trim())) {
        const [, names, from] = REEXPORT.exec(line) ?? [];
        if (BARE_IMPORT.test(line)) code.push(`require(${BARE_IMPORT.exec(line)[1]});`);
        else if (!from && !HARMLESS.test(line)) return null;
        for (const [, inner, outer = inner] of names?.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g) ?? []) {
          const getter = `get: () => require(${quote(from)}).${inner}`;
          code.push(`Object.defineProperty(exports, "${outer}", { enumerable: true, ${getter} });`);
        }
      }
      if (code.length <= 30) return null;
      // The getters need CommonJS, which a file of an ES module package cannot be. So they get a module of their own.
      const main = code.some((line) => line.includes('exports, "default"')) ? "default" : "";
      const getters = quote(`lazy:${path}.cjs`);
      return { contents: `export * from ${getters}; export { ${main} } from ${getters};`, pluginData: code.join("\n") };
    });
    build.onResolve({ filter: /^lazy:/ }, ({ path, pluginData }) => ({
      path: path.slice("lazy:".length),
      namespace: "lazy",
      pluginData,
    }));
    build.onLoad({ filter: /^/, namespace: "lazy" }, ({ path, pluginData }) => ({
      contents: pluginData,
      resolveDir: dirname(path),
    }));
  },
};

/**
 * This plugin resolves the entry's `require` calls as imports. Packages import each other's ES modules, so their
 * CommonJS builds would be second copies.
 * @type {import("esbuild").Plugin}
 */
const asImports = {
  name: "as-imports",
  setup(build) {
    build.onResolve({ filter: /^[\w@]/ }, async ({ path, importer, kind, resolveDir }) => {
      if (importer !== "<stdin>" || kind !== "require-call") return null;
      const found = await build.resolve(path, { kind: "import-statement", resolveDir });
      return found.errors.length ? null : { path: found.path };
    });
  },
};

/**
 * Map a path in a package's CommonJS build to its ES module twin. The CommonJS files would be second copies of the
 * components, which the catalogue does not know.
 * @param {string} specifier @param {string} folder
 */
function preferModules(specifier, folder) {
  const [, name, below] = /^((?:@[^/]+\/)?[^/]+)\/(?:lib|cjs)(\/.*)?$/.exec(specifier) ?? [];
  const twin = `${name}/es${below ?? ""}`;
  return name && ["", ".js"].some((end) => existsSync(join(folder, "node_modules", twin + end))) ? twin : specifier;
}

/** @param {Esbuild} esbuild @param {string} folder @param {string[]} lines */
async function bundle(esbuild, folder, lines) {
  const result = await esbuild
    .build({
      ...FOR_BROWSER,
      stdin: { contents: lines.join("\n"), resolveDir: folder },
      define: { ...FOR_BROWSER.define, ...VUE_FLAGS },
      minify: true,
      supported: { "template-literal": false }, // As a plain string, a template's raw text survives `inAscii`.
      format: "iife",
      loader: Object.fromEntries(MEDIA.map((ending) => [ending, "dataurl"])),
      plugins: [asImports, lazyIndexes],
    })
    .catch((failure) => {
      // Whoever adds a library needs to see all that is wrong with it.
      const causes = [...new Set(failure.errors?.map(({ text }) => text))];
      if (causes.length) failure.errors[0].text = causes.slice(0, 20).join("; ");
      throw failure;
    });
  const { script, style } = outputsOf(result);
  return { script: inAscii(script), style };
}

/**
 * Escape the characters that esbuild leaves in regular expressions. With a single one, the browser holds the whole
 * script in two bytes a character, and converts it for every page.
 * @param {string} script
 */
const inAscii = (script) =>
  script.replace(/\\\\|\\?([\u0080-\uffff])/g, (backslashes, unit) =>
    unit ? `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}` : backslashes,
  );

/**
 * Bundle a library with the runtime. `facts` holds what the runtime needs to know beside the modules.
 * @param {Esbuild} esbuild
 * @param {{folder: string, framework: string, specifiers: string[], sheets: string[], facts: object}} request
 */
export function buildLibrary(esbuild, { folder, framework, specifiers, sheets, facts }) {
  const own = (name) => `require(${quote(join(import.meta.dirname, "../js", `${name}.js`))})`;
  return bundle(esbuild, folder, [
    ...sheets.map((name) => `import ${quote(name)};`),
    `${own("runtime")}.start(${own(framework)}.framework, {`,
    `...${quote(facts)}, modules: { __proto__: null,`,
    ...specifiers.map((name) => `${quote(name)}: () => require(${quote(preferModules(name, folder))}),`),
    "} });",
  ]);
}

/**
 * Bundle the style sheets that a page imports from packages.
 * @param {Esbuild} esbuild @param {{folder: string, specifiers: string[]}} request
 */
export function buildSheets(esbuild, { folder, specifiers }) {
  const lines = specifiers.map((name) => `import ${quote(name)};`);
  return bundle(esbuild, folder, lines);
}
