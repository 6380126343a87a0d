// Renders each component with each default written out, and prints those that differ from leaving the prop out.
// Run in the library's folder, with the path of its catalogue.

const { readFileSync } = require("node:fs");
const load = require("node:module").createRequire(`${process.cwd()}/`);

process.env.NODE_ENV = "production";
load.extensions[".css"] = () => {};
const { createElement } = load("react");
const { renderToStaticMarkup } = load("react-dom/server");

const library = JSON.parse(readFileSync(process.argv[2], "utf8"));
const items = [1, 2].map((key) => ({ key: `${key}`, value: key, label: "a", title: "a", text: "a", dataIndex: "a" }));
const content = { items, options: items, columns: items, dataSource: items, treeData: items, title: "a", message: "a" };

function markup(type, props) {
  try {
    return renderToStaticMarkup(createElement(type, props)).replace(/(rc_\w+?_|rc-\w+-)(TEST_OR_SSR|\d+)/g, "");
  } catch {
    return null;
  }
}

const result = { checked: 0, differ: [], missing: [] };
for (const [path, component] of Object.entries(library.components)) {
  const type = path.split(".").reduce((found, part) => found?.[part], load(component.package));
  if (!type) result.missing.push(path);
  const props = component.props ?? {};
  const given = Object.fromEntries(Object.entries(content).filter(([name]) => props[name] && props[name].kind !== "number"));
  const base = [{ ...given, children: "a" }, { ...given, children: createElement("p") }, given].find((each) => markup(type, each));
  for (const [name, prop] of Object.entries(base ? props : {})) {
    if (!("default" in prop) || name in base) continue;
    result.checked += 1;
    if (markup(type, { ...base, [name]: prop.default }) !== markup(type, base)) result.differ.push(`${path} ${name}`);
  }
}
process.stdout.write(JSON.stringify(result));
process.exit();
