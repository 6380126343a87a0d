/** The Checks tab: what the server finds wrong with the saved entries, each leading to its place. */

import { api } from "../js/http.js";
import { gettext, interpolate } from "../js/i18n.js";
import { debounced, fill, h } from "./dom.js";
import { same } from "./entry.js";
import { bounds } from "./geometry.js";
import { icon } from "./icons.js";

const PAUSE_MS = 350;
const MOST_ROWS = 200;

/** @param {import("./workspace.js").Workspace} space */
export function mountChecks(space) {
  const { page, saves, selection } = space;
  const element = h("div", { class: "problems" }, h("p", { class: "hint" }, gettext("Checking…")));
  const tab = space.addTab({ id: "checks", label: gettext("Checks"), element });
  let problems = null;
  let at = -1;

  function visit(index) {
    at = index;
    const { entry_ids: entries = [], layer_ids: layers = [], rect } = problems[index];
    if (entries.length) space.selectEntries(entries);
    else space.selectLayers(layers);
    const place = bounds([space.selectedRect(), rect].filter((each) => each?.width || each?.height));
    if (place) space.viewport.frame(place, Math.max(1, space.viewport.view.zoom));
    for (const [number, row] of [...element.children].entries()) row.ariaCurrent = number === index || null;
    element.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function row({ error, message, entry_ids: [entry] = [], layer_ids: [layer] = [] }, index) {
    return h(
      "button",
      {
        type: "button",
        class: "problem",
        onclick: () => visit(index),
        onpointerenter: () => selection.hover(entry ? { entry } : { layer }),
        onpointerleave: () => selection.hover(),
      },
      icon(error ? "error" : "warning"),
      h("span", { class: "visually-hidden" }, error ? gettext("Error") : gettext("Warning")),
      h("span", {}, message),
    );
  }

  async function check() {
    const reply = await api(page.urls.checks).catch(() => null);
    if (!reply || reply.version < saves?.version) return;
    const found = reply.problems.sort((a, b) => Boolean(b.error) - Boolean(a.error));
    if (same(found, problems)) return;
    problems = found;
    at = -1;
    space.problems = new Map();
    for (const problem of problems) {
      for (const id of problem.entry_ids ?? []) space.problems.set(id, [...(space.problems.get(id) ?? []), problem]);
    }
    const count = problems.length - MOST_ROWS;
    fill(
      element,
      problems.slice(0, MOST_ROWS).map(row),
      count > 0 && h("p", { class: "hint" }, interpolate(gettext("Further problems: %(count)s"), { count })),
      !problems.length && h("p", { class: "hint" }, gettext("The checks find nothing wrong.")),
    );
    tab.setCount(problems.length, problems[0]?.error ? "error" : "warning");
    space.refresh();
  }

  const next = () => {
    tab.show();
    if (problems?.length) visit((at + 1) % problems.length);
  };
  space.keymap.add(gettext("Entries"), [{ keys: ["c"], label: gettext("Next problem"), run: next }]);
  const checkSoon = debounced(() => saves.state === "saved" && check(), PAUSE_MS);
  saves?.on("state", checkSoon);
  check();
  return {
    /** Check now, and lead to the first error if there is one. */
    async showErrors() {
      await check();
      if (!problems?.[0]?.error) return;
      tab.show();
      visit(0);
    },
  };
}
