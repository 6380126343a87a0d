/** Sends a store's edits to the server one request at a time, and keeps them in the browser until it has replied. */

import { ApiError, isTemporary, retryDelay } from "../../js/http.js";
import { gettext } from "../../js/i18n.js";
import { Emitter } from "./emitter.js";
import { newId, same } from "./entry.js";
import { Outbox } from "./outbox.js";

/** @import { Entry } from "./entry.js" */
/** @import { Page, SavedEntries } from "./page.js" */
/** @typedef {{version: number, save_id: string, put: Entry[], delete: string[]}} SaveBody */
/**
 * An entry that the server does not have yet as it is here; null is a deleted one.
 * `known` holds each form in which this tab has seen or sent it: any other form on the server is someone else's work.
 * `design` is the version of the design that it was made on.
 * @typedef {{mine: Entry | null, known: (Entry | null)[], design: number}} Unsent
 */
/** @typedef {"saved" | "saving" | "offline" | "signed-out" | "clash" | "refused"} State */

/** The HTTP statuses with which the server refuses what a request holds, rather than the request as such. */
const BAD_CONTENT = [400, 413];
const TIMEOUT_MS = 30_000;
const KEEPALIVE_CHARACTERS = 15_000;

/**
 * The queue emits "merged" when it has taken in another tab's changes, and "outdated" when the page must be reloaded.
 * @extends {Emitter<{state: void, merged: void, outdated: void}>}
 */
export class SaveQueue extends Emitter {
  /** @type {State} */
  state = "saved";
  /** The reason why the server refused the last save. */
  cause = "";
  /** The ids of the unsent entries that the server refuses. The others are saved without them. @type {Set<string>} */
  refused = new Set();
  /** The server's form of each unsent entry that was also changed elsewhere. @type {Map<string, Entry | null>} */
  clashes = new Map();
  /**
   * A request that got no reply is repeated word for word, so that the server recognises it.
   * @type {{body: SaveBody, sent: Map<string, Entry | null>} | null}
   */
  #request = null;
  /** @type {Promise<void> | null} */
  #running = null;
  /** The most entries that the next request holds. It is halved to find those that the server refuses. */
  #batch = Infinity;
  #outbox;
  /** A version that is known to hold only this tab's work. */
  #own = 0;
  #stale = false;
  #failures = 0;
  #timer = 0;
  #api;

  /** @param {import("./store.js").Store} store @param {Page} page @param {typeof import("../../js/http.js").api} api */
  constructor(store, page, api) {
    super();
    this.#api = api;
    this.store = store;
    this.page = page;
    this.version = page.version;
    this.#outbox = new Outbox(page.storage_key ?? "");
    this.#rebase(page);
    store.on("edit", (edits) => this.#take(edits));
    if (this.unsent.size) this.sendNow();
  }

  get unsent() {
    return this.#outbox.edits;
  }

  /** Whether the browser's storage took the unsent edits. */
  get stored() {
    return this.#outbox.stored;
  }

  /** Resolves to the version that holds every edit so far, or rejects if they cannot be saved now. */
  async flush() {
    this.sendNow();
    while (this.#running) await this.#running;
    if (this.unsent.size) throw new Error(gettext("Your latest edits are not saved yet."));
    return this.version;
  }

  /** Fetch and merge the changes that were made in other tabs. */
  sync() {
    this.#stale = true;
    this.sendNow();
  }

  /** Fetch the entries of a version that this tab has saved itself. @param {number} version */
  async catchUpTo(version) {
    this.#own = version;
    this.sync();
    await this.#running;
  }

  /** End a clash with this tab's form of each entry. */
  keepMine() {
    for (const [id, theirs] of this.clashes) this.unsent.get(id)?.known.push(theirs);
    this.clashes.clear();
    this.#outbox.keep();
    this.sendNow();
  }

  /** End a clash with the server's form of each entry, as a step that can be undone. */
  takeTheirs() {
    const theirs = [...this.clashes];
    this.store.apply({
      put: theirs.flatMap(([, entry]) => entry ?? []),
      delete: theirs.flatMap(([id, entry]) => (entry ? [] : id)),
    });
    for (const [id] of theirs) this.unsent.delete(id);
    this.clashes.clear();
    this.#outbox.keep();
    this.sendNow();
  }

  /** Give up the edits that the server refuses. */
  discard() {
    for (const id of this.refused.size ? this.refused : this.unsent.keys()) this.unsent.delete(id);
    this.refused.clear();
    this.#outbox.keep();
    this.sync();
  }

  /** List the unsent edits that can be sent now. */
  #due() {
    return this.clashes.size ? [] : [...this.unsent].filter(([id]) => !this.refused.has(id));
  }

  /** @param {import("./history.js").Edit[]} edits */
  #take(edits) {
    if (this.#outbox.catchUp()) [this.#request, this.#stale] = [null, true];
    // A deletion makes room for an entry that was one too many.
    if (edits.some(({ after }) => !after)) this.refused.clear();
    for (const { id, before, after } of edits) {
      this.refused.delete(id);
      this.unsent.set(id, {
        known: this.unsent.get(id)?.known ?? [before],
        mine: after,
        design: this.page.design_version,
      });
    }
    this.sendNow();
    this.#outbox.keep();
  }

  /** Lay the unsent edits over the server's entries. @param {SavedEntries} saved */
  #rebase({ version, entries, editable, design_version }) {
    this.#outbox.catchUp();
    const merged = new Map(entries.map((entry) => [entry.id, entry]));
    this.clashes.clear();
    for (const [id, item] of this.unsent) {
      // The design has a new version, and the server could not carry an unsent entry over to it, so flag the entry.
      if (item.mine && item.design !== design_version) item.mine = { ...item.mine, misfit: true };
      const { mine, known } = item;
      const theirs = merged.get(id) ?? null;
      // Another form may have been saved since this page was written, or still be on its way, so send this one anyway.
      const overtaken = editable && version === this.version && known.some((entry) => !same(entry, mine));
      if (same(theirs, mine) && !overtaken) this.unsent.delete(id);
      else if (editable && !known.some((entry) => same(entry, theirs))) this.clashes.set(id, theirs);
      if (!editable) continue;
      if (mine) merged.set(id, mine);
      else merged.delete(id);
    }
    for (const id of this.refused) if (!this.unsent.has(id)) this.refused.delete(id);
    const newer = version !== this.version && version !== this.#own;
    this.version = version;
    this.#outbox.keep();
    if (design_version !== this.page.design_version || editable !== this.page.editable) this.emit("outdated");
    const shown = this.store.all();
    if (shown.length === merged.size && shown.every((entry) => same(entry, merged.get(entry.id)))) return;
    this.store.replace([...merged.values()]);
    if (newer) this.emit("merged");
  }

  /** Start sending, without waiting for the next retry. */
  sendNow() {
    clearTimeout(this.#timer);
    if (this.unsent.size && this.state === "saved") this.#set("saving");
    this.#running ??= this.#drain();
  }

  async #drain() {
    try {
      do await this.#step();
      while (this.#stale || this.#due().length);
      this.#failures = 0;
      this.#batch = Infinity;
      this.#set(this.clashes.size ? "clash" : this.unsent.size ? "refused" : "saved");
    } catch (error) {
      this.#fail(/** @type {Error} */ (error));
    }
    this.#running = null;
  }

  async #step() {
    if (this.#stale && !this.#request) {
      const latest = await this.#api(this.page.urls.entries, undefined, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      this.#stale = false;
      return this.#rebase(latest);
    }
    if (!this.#due().length) {
      this.#request = null;
      return;
    }
    this.#request ??= this.#nextRequest();
    const { body, sent } = this.#request;
    try {
      const keepalive = JSON.stringify(body).length < KEEPALIVE_CHARACTERS;
      const reply = await this.#api(this.page.urls.entries, body, {
        keepalive,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      this.version = reply.version;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status < 500) this.#request = null;
      if (error.code === "conflict") this.#stale = true;
      else if (BAD_CONTENT.includes(error.status)) this.#narrow(sent, error.message);
      else throw error;
      return;
    }
    this.#request = null;
    this.#batch *= 2;
    for (const [id, entry] of sent) {
      const item = this.unsent.get(id);
      if (item?.mine === entry) this.unsent.delete(id);
      else if (item) item.known = [entry];
    }
    this.#outbox.keep();
  }

  /** Send fewer entries at once, until a refused one is alone. @param {Map<string, Entry | null>} sent */
  #narrow(sent, cause = "") {
    this.#batch = Math.ceil(sent.size / 2);
    const [[id, entry]] = sent;
    if (sent.size > 1 || this.unsent.get(id)?.mine !== entry) return;
    this.refused.add(id);
    this.cause = cause;
  }

  #nextRequest() {
    /** @type {SaveBody} */
    const body = { version: this.version, save_id: newId(), put: [], delete: [] };
    const sent = new Map();
    const deletionsFirst = this.#due().sort(([, a], [, b]) => Number(Boolean(a.mine)) - Number(Boolean(b.mine)));
    for (const [id, { mine, known }] of deletionsFirst.slice(0, this.#batch)) {
      if (!known.includes(mine)) known.push(mine);
      sent.set(id, mine);
      if (mine) body.put.push(mine);
      else body.delete.push(id);
    }
    this.#outbox.keep();
    return { body, sent };
  }

  /** @param {Error} error */
  #fail(error) {
    if (!this.unsent.size) {
      this.#stale = false;
      return this.#set("saved");
    }
    const status = error instanceof ApiError && error.status;
    this.cause = status === 404 ? gettext("This design was deleted, or is no longer shared with you.") : error.message;
    if (!isTemporary(error, this.state === "signed-out")) return this.#set("refused");
    this.#set(status === 401 ? "signed-out" : "offline");
    this.#timer = setTimeout(() => this.sendNow(), retryDelay(this.#failures++));
  }

  /** @param {State} state */
  #set(state) {
    this.state = state;
    this.emit("state");
  }
}
