// A component's props as plain JSON values.

import { nameOf } from "./identity.js";

const DEPTH = 6;
const VALUES = 5000;
const TEXT_LENGTH = 5000;
const UNSCORED = /^(on[A-Z]|className$|classNames$|ref$)/;

const isElement = (value) => typeof value?.$$typeof === "symbol" && "props" in value;

/** The text written inside an element, also within the elements written there. */
function textOf(node) {
  if (typeof node === "string" || typeof node === "number") return String(node);
  if (Array.isArray(node)) return node.map(textOf).join("");
  return isElement(node) ? textOf(node.props.children) : "";
}

/** The library's components that are written as children, such as a Select's options. */
function partsOf(node, library) {
  if (Array.isArray(node)) return node.flatMap((child) => partsOf(child, library));
  if (!isElement(node)) return [];
  const name = nameOf(node.type);
  return name && !library.wrappers.includes(name) ? [node] : partsOf(node.props.children, library);
}

export function describe(props, library) {
  let left = VALUES;

  function plain(value, depth) {
    if (--left < 0 || depth > DEPTH) return null;
    if (typeof value === "string") return value.slice(0, TEXT_LENGTH).toWellFormed();
    if (typeof value === "function") return "function";
    if (typeof value === "bigint" || typeof value === "symbol") return String(value);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.slice(0, VALUES).map((item) => plain(item, depth + 1));
    if (isElement(value)) return plain(textOf(value) || nameOf(value.type)?.split(":").pop() || "element", depth);
    if (typeof value.toDate === "function" || value instanceof Date) return { $date: value.toJSON() };
    return value instanceof Node ? "element" : fields(value, depth);
  }

  function fields(object, depth) {
    // Short values first, so that a long table cannot use up the allowance before them.
    const entries = Object.entries(object)
      .filter(([name, value]) => value !== undefined && !(depth === 0 && UNSCORED.test(name)))
      .sort(([, a], [, b]) => (a?.length ?? 0) - (b?.length ?? 0));
    return Object.fromEntries(entries.map(([name, value]) => [name.toWellFormed(), plain(value, depth + 1)]));
  }

  const written = ({ children, ...rest }) => fields({ ...rest, children: textOf(children) || undefined }, 0);
  const parts = partsOf(props.children, library).map((part) => written({ key: part.key ?? undefined, ...part.props }));
  return JSON.stringify({ props: written(props), parts });
}
