/** The entries on the page, with undo and redo. */

import { Emitter } from "./dom.js";
import { same, tidy } from "./entry.js";

/** @typedef {import("./entry.js").Entry} Entry */
/** @typedef {{id: string, before: Entry | null, after: Entry | null}} Edit */

/** Emits "edit" with the user's edits, then "change"; `replace` emits only "change". */
export class Store extends Emitter {
  /** @type {Map<string, Entry>} */
  #entries;
  /** @type {{edits: Edit[], merge?: string}[]} */
  #done = [];
  /** @type {{edits: Edit[]}[]} */
  #undone = [];

  /** @param {Entry[]} entries */
  constructor(entries) {
    super();
    this.replace(entries);
  }

  all() {
    return [...this.#entries.values()];
  }

  /** @param {string} id */
  get(id) {
    return this.#entries.get(id);
  }

  /** Show these entries instead, as no edit of the user's. @param {Entry[]} entries */
  replace(entries) {
    this.#entries = new Map(entries.map((entry) => [entry.id, entry]));
    this.emit("change");
  }

  /**
   * Make one step of the history.
   * @param {{put?: Entry[], delete?: string[]}} change
   * @param {string} [merge] Changes in a row with the same key are undone together, such as the letters of a word.
   */
  apply({ put = [], delete: deleted = [] }, merge) {
    const edits = this.#write([...put.map((entry) => [entry.id, tidy(entry)]), ...deleted.map((id) => [id, null])]);
    if (!edits.length) return;
    const last = this.#done.at(-1);
    if (merge && last?.merge === merge) last.edits.push(...edits);
    else this.#done.push({ edits, merge });
    this.#undone = [];
    this.#announce(edits);
  }

  get latestStep() {
    return this.#done.at(-1);
  }

  /**
   * Add to an earlier step what the server had to be asked for, so that both are undone as one.
   * @param {Map<string, Partial<Entry>>} values By id.
   */
  amend(step, values) {
    if (!this.#done.includes(step)) return;
    const amended = (entry) => tidy({ ...entry, ...values.get(entry.id) });
    const later = [...this.#done.slice(this.#done.indexOf(step) + 1), ...this.#undone];
    for (const edit of later.flatMap(({ edits }) => edits)) edit.before &&= amended(edit.before);
    const edits = this.#write([...values.keys()].map((id) => [id, amended(this.get(id))]));
    step.edits.push(...edits);
    if (edits.length) this.#announce(edits);
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** @returns {string[]} The ids of the entries that it touched. */
  undo() {
    return this.#revert(this.#done, this.#undone);
  }

  redo() {
    return this.#revert(this.#undone, this.#done);
  }

  #revert(from, to) {
    if (!from.length) return [];
    const earliest = new Map(
      from
        .pop()
        .edits.toReversed()
        .map(({ id, before }) => [id, before]),
    );
    const edits = this.#write([...earliest].reverse());
    to.push({ edits });
    this.#announce(edits);
    return edits.map((edit) => edit.id);
  }

  /** @param {[string, Entry | null][]} values @returns {Edit[]} */
  #write(values) {
    const edits = values
      .map(([id, after]) => ({ id, before: this.get(id) ?? null, after }))
      .filter(({ before, after }) => !same(before, after));
    for (const { id, after } of edits) {
      if (after) this.#entries.set(id, after);
      else this.#entries.delete(id);
    }
    return edits;
  }

  /** @param {Edit[]} edits */
  #announce(edits) {
    this.emit("edit", edits);
    this.emit("change");
  }
}
