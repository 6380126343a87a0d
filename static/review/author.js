/** What review adds to the editor: the notes on the author's work, and the ways to take it up or give it back. */

import { extensions } from "../editor/extensions.js";
import { button, h, painted } from "../editor/ui/dom.js";
import { keyButton, showDialog } from "../editor/ui/keymap.js";
import { api } from "../js/http.js";
import { gettext, interpolate } from "../js/i18n.js";
import { Board, corrects, isOpen } from "./board.js";
import { corrected } from "./fields.js";
import { showReason } from "./notices.js";
import { recordTime } from "./timing.js";

/** @import { Card } from "./board.js" */
/** @import { Workspace } from "../editor/workspace.js" */
/** @import { Note } from "./board.js" */

/** @param {Workspace} space @param {string} base */
function askToSetAside(space, base) {
  const reason = h("textarea", { rows: 3, maxlength: 5000, required: true, autofocus: true });
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await space.finish();
      await space.saves.flush();
      await api(`${base}set-aside/`, { reason: reason.value.toWellFormed() });
      location.assign("/");
    } catch (error) {
      space.explain(error);
    }
  }
  const form = h(
    "form",
    { class: "stack", onsubmit },
    h(
      "label",
      { class: "field" },
      gettext("Why can this design not be used? A manager decides what becomes of it."),
      reason,
    ),
    h("button", { class: "primary" }, gettext("Set aside")),
  );
  showDialog(gettext("Set aside"), form);
}

/** @param {Workspace} space @param {string} base @param {{round: number | null, actions: string[]}} standing */
function mountActions(space, base, { round, actions }) {
  const rounds = `${location.pathname}review/`;
  /** @param {string} step */
  const posting = (step) => () => api(`${base}${step}/`, {}).then(() => location.reload(), space.explain);
  const offers = {
    set_aside: () => button(gettext("Set aside"), () => askToSetAside(space, base), { class: "small quiet" }),
    withdraw: () => button(gettext("Withdraw the submission"), posting("withdraw"), { class: "small" }),
    review: () => h("a", { class: "button small primary", href: rounds }, gettext("Review")),
  };
  if (round && !actions.includes("review")) {
    space.actions.append(h("a", { class: "button small quiet", href: `${rounds}?round=${round}` }, gettext("Rounds")));
  }
  space.actions.append(...actions.flatMap((name) => offers[name]?.() ?? []));
  if (!actions.includes("claim")) return;
  space.page.refusal = gettext("Nobody has this design yet. Take it to start annotating.");
  const take = button(gettext("Take this design"), posting("claim"), { class: "small primary" });
  space.part("prompt").before(h("p", { class: "floating bar" }, space.page.refusal, take));
}

/** @param {Workspace} space @param {Note[]} notes @param {number} round */
function mountNotes(space, notes, round) {
  const { page, store } = space;
  const board = new Board(space, { label: gettext("Notes"), notes, since: round, writes: page.editable, empty: "" });
  /** @param {Note} note */
  const hasCorrection = (note) => isOpen(note) && corrects(note);
  /** The ids of the notes whose correction is applied but not yet saved. */
  const taking = new Set();
  const goOn = () => {
    const at = board.cards.indexOf(board.current) + 1;
    /** @param {Card} card */
    const waits = (card) => card.notes.some((note) => isOpen(note) && !taking.has(note.id));
    const next = [...board.cards.slice(at), ...board.cards].find(waits);
    if (next) board.visit(next);
  };

  /** Apply the notes' corrections, and resolve each note once its correction is saved. @param {Note[]} chosen */
  const take = (chosen) => space.track(applyAndResolve(chosen));
  /** @param {Note[]} chosen */
  async function applyAndResolve(chosen) {
    for (const note of chosen) {
      taking.add(note.id);
      if (note.removes) store.apply({ delete: [note.entry.id] });
      else store.apply({ put: [corrected(note, store.get(note.correction.id))] });
    }
    goOn();
    try {
      await space.saves.flush();
      await Promise.all(chosen.map((note) => board.send(note, "resolve")));
    } catch (error) {
      space.explain(error);
    }
    for (const note of chosen) taking.delete(note.id);
  }

  /** @param {Note[]} [among] */
  const untaken = (among = []) => among.filter((note) => hasCorrection(note) && !taking.has(note.id));
  const usable = () => space.editable && board.isShown;
  board.extras = (note) =>
    hasCorrection(note) && keyButton(gettext("Accept the correction"), "a", () => take([note]), "primary");
  space.keymap.add(gettext("Notes"), [
    {
      keys: ["a"],
      label: gettext("Accept the correction"),
      when: usable,
      run: () => take(untaken(board.current?.notes)),
    },
    {
      keys: ["Shift+a"],
      label: gettext("Accept every correction"),
      when: usable,
      run: () => take(untaken(board.notes)),
    },
  ]);
  // Doing what a note asks changes the selection, and answering the note comes next.
  store.on("edit", () => {
    const card = board.current;
    if (card) queueMicrotask(() => board.current || board.point(card));
  });
  const { mark } = space;
  space.mark = (entry) =>
    board.notes.some((note) => isOpen(note) && note.entry?.id === entry.id)
      ? { className: "flagged", text: gettext("Open note") }
      : mark(entry);
  space.refresh();
  if (page.editable && space.selection.empty) goOn();
}

/** @param {Workspace} space */
async function mountReview(space) {
  const base = `/api/v1/annotations/${space.page.annotation}/`;
  if (space.page.editable) recordTime(space);
  await painted();
  const standing = await space.ask(`${base}standing/`);
  if (!standing) return;
  mountActions(space, base, standing);
  if (standing.reopened) showReason(space, interpolate(gettext("%(by)s reopened this: %(reason)s"), standing.reopened));
  if (standing.lacks_reviewer) {
    const text = gettext("A second person must review this. A manager can invite one on the Team page.");
    space.part("prompt").before(h("p", { class: "notice warning" }, text));
  }
  const notes = [];
  for (let page = 1, more = standing.round; more; page++) {
    const reply = await space.ask(`${base}notes/?page=${page}&page_size=1000`);
    notes.push(...(reply?.results ?? []));
    more = reply?.next;
  }
  if (notes.length) mountNotes(space, notes, standing.round);
}

extensions.push(mountReview);
