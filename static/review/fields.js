/** Entries and their differences as small tables. */

import { isRequired, KINDS, same } from "../editor/state/entry.js";
import { round, size } from "../editor/state/geometry.js";
import { nameOf } from "../editor/state/layers.js";
import { entryLine } from "../editor/ui/chips.js";
import { h } from "../editor/ui/dom.js";
import { gettext } from "../js/i18n.js";

/** @import { Entry } from "../editor/state/entry.js" */
/** @import { Layers } from "../editor/state/layers.js" */
/** @typedef {{field: string, before: any, after: any}} FieldChange */

const NAMES = {
  kind: gettext("Kind"),
  type: gettext("Type"),
  axis: gettext("Axis"),
  rule: gettext("Rule"),
  mode: gettext("Mode"),
  required: gettext("Required"),
  alternatives: gettext("Alternatives"),
  member_ids: gettext("Layers"),
  rect: gettext("Region"),
  remark: gettext("Remark"),
};

/** @param {string} field */
export const fieldName = (field) => (field.startsWith("props.") ? field.slice("props.".length) : NAMES[field]);

/** @param {string} field @param {any} value @param {Layers} layers */
export function fieldText(field, value, layers) {
  if (value == null) return "–";
  if (field.startsWith("props.")) return JSON.stringify(value);
  if (field === "kind") return KINDS[value].name;
  if (field === "required") return value ? gettext("Yes") : gettext("No");
  if (field === "rect") return `${round(value.x)}, ${round(value.y)} · ${size(value)}`;
  /** @param {string} id */
  const layerName = (id) => (layers.get(id) ? nameOf(layers.get(id)) : id);
  const alternative = ({ type, rule, mode, props }) =>
    `${type ?? rule ?? mode}${props ? ` ${JSON.stringify(props)}` : ""}`;
  const item = { member_ids: layerName, alternatives: alternative }[field];
  return (item ? value.map(item).join(", ") : value) || "–";
}

/** Return an entry's values by field name. @param {Entry} entry */
export function valuesOf(entry) {
  const { kind, type, axis, rule, mode, alternatives, remark, rect } = entry;
  const place = kind === "component" ? { member_ids: entry.member_ids } : { rect };
  const props = Object.entries(entry.props ?? {}).map(([name, value]) => [`props.${name}`, value]);
  return {
    kind,
    type,
    axis,
    rule,
    mode,
    ...Object.fromEntries(props),
    required: isRequired(entry),
    alternatives,
    remark,
    ...place,
  };
}

/** List the fields in which two forms of an entry differ. @param {Entry} before @param {Entry} after */
export function fieldsBetween(before, after) {
  const [old, next] = [valuesOf(before), valuesOf(after)];
  return Object.keys({ ...old, ...next })
    .filter((field) => !same(old[field], next[field]))
    .map((field) => ({ field, before: old[field], after: next[field] }));
}

/**
 * Apply a note's correction to an entry, keeping what the author has changed in other fields. A test holds this to
 * review/corrections.py, which does the same when a reviewer fixes and approves.
 * @param {{entry?: Entry, correction?: Entry}} note @param {Entry | undefined} current
 */
export function corrected({ entry, correction }, current) {
  if (!entry || !current || same(entry, current)) return correction;
  const { rect, member_ids, misfit } = correction;
  const merged = { ...current, props: { ...current.props } };
  for (const { field, after } of fieldsBetween(entry, correction)) {
    const prop = field.startsWith("props.") && field.slice("props.".length);
    if (!prop) merged[field] = after;
    else if (after === undefined) delete merged.props[prop];
    else merged.props[prop] = after;
    if (field === "member_ids" || field === "rect") Object.assign(merged, { rect, member_ids, misfit });
  }
  return merged;
}

/** @param {FieldChange[]} fields @param {Layers} layers */
export function fieldTable(fields, layers) {
  const rows = fields.flatMap(({ field, before, after }) => [
    h("dt", {}, fieldName(field)),
    h("dd", {}, h("del", {}, fieldText(field, before, layers)), " → ", h("ins", {}, fieldText(field, after, layers))),
  ]);
  return rows.length > 0 && h("dl", { class: "values fields" }, rows);
}

/**
 * Show what a note's correction would change.
 * @param {{entry?: Entry, correction?: Entry, removes?: boolean}} note @param {Layers} layers
 */
export function correctionBox({ entry, correction, removes }, layers) {
  if (!correction && !removes) return null;
  /** @param {string} title */
  const box = (title, ...content) => h("div", { class: "correction" }, h("p", { class: "muted" }, title), ...content);
  if (removes) return box(gettext("Correction: delete this entry"));
  if (entry) return box(gettext("Correction"), fieldTable(fieldsBetween(entry, correction), layers));
  const props = fieldsBetween({ ...correction, props: {} }, correction);
  const line = h("p", { class: "strip" }, entryLine(correction, layers));
  return box(gettext("Correction: add this entry"), line, fieldTable(props, layers));
}
