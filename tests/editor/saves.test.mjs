import assert from "node:assert/strict";
import { beforeEach, mock, test } from "node:test";
import { TAKEN } from "../../static/editor/state/outbox.js";
import { ApiError } from "../../static/js/http.js";
import { byId, dice, entry, idle, resetStorage, SEEDS, Server, Tab } from "./world.mjs";

mock.timers.enable({ apis: ["setTimeout"] });
beforeEach(resetStorage);

const EDITS = ["put", "put", "put", "delete", "undo", "redo"];
const NETWORK = ["arrive", "answer", "answer", "answer", "drop", "crash", "sync", "wait"];

/** Take one random action in a tab. Each entry that is put has a remark that no other has. */
async function act(tab, action, id, remark) {
  const actions = {
    put: () => tab.store.apply({ put: [entry(id, remark)] }),
    delete: () => tab.store.apply({ delete: [id] }),
    undo: () => tab.store.undo(),
    redo: () => tab.store.redo(),
    arrive: () => tab.arrive(),
    answer: () => tab.answer(),
    drop: () => tab.drop(),
    crash: () => tab.drop(new ApiError(502)),
    sync: () => tab.saves.sync(),
    wait: () => mock.timers.tick(1000),
    keepMine: () => tab.saves.clashes.size && tab.saves.keepMine(),
    takeTheirs: () => tab.saves.clashes.size && tab.saves.takeTheirs(),
  };
  await actions[action]();
  await idle();
}

test("one tab loses no edit to dropped requests, lost replies or reloads, and never clashes with itself", async () => {
  for (const seed of SEEDS) {
    const { pick } = dice(seed);
    const server = new Server([entry("a", "start")]);
    let tab = new Tab(server, `seed${seed}`);
    let wanted = tab.entries;
    for (let turn = 0; turn < 80; turn++) {
      const action = pick([...EDITS, ...NETWORK, "reload"]);
      if (action === "reload") {
        // The closed page never hears of a reply or a timer again.
        tab.saves.sendNow = () => {};
        tab = new Tab(server, `seed${seed}`);
        await idle();
      } else await act(tab, action, pick(["a", "b", "c"]), `turn ${turn}`);
      if (EDITS.includes(action)) wanted = tab.entries;
      assert.deepEqual(tab.entries, wanted, `seed ${seed}, turn ${turn}`);
      assert.equal(tab.saves.clashes.size, 0, `seed ${seed}, turn ${turn}`);
    }
    await tab.catchUp();
    assert.deepEqual([server.entries, tab.saves.state], [wanted, "saved"], `seed ${seed}`);
    assert.deepEqual(
      Object.keys(localStorage).filter((key) => key !== TAKEN),
      [],
      `seed ${seed}`,
    );
  }
});

test("two tabs that edit different entries both keep every edit", async () => {
  for (const seed of SEEDS) {
    const { below, pick } = dice(seed);
    const server = new Server();
    const tabs = [0, 1].map(() => new Tab(server, `seed${seed}`));
    const wanted = [{}, {}];
    for (let turn = 0; turn < 120; turn++) {
      const [side, action] = [below(2), pick([...EDITS, ...NETWORK])];
      await act(tabs[side], action, `${side}${pick(["a", "b"])}`, `turn ${turn}`);
      const own = byId(tabs[side].store.all().filter(({ id }) => id.startsWith(side)));
      if (EDITS.includes(action)) wanted[side] = own;
      assert.deepEqual(own, wanted[side], `seed ${seed}, turn ${turn}`);
      assert.equal(tabs[side].saves.clashes.size, 0, `seed ${seed}, turn ${turn}`);
    }
    for (const tab of [...tabs, ...tabs]) await tab.catchUp();
    for (const { entries } of [server, ...tabs])
      assert.deepEqual(entries, { ...wanted[0], ...wanted[1] }, `seed ${seed}`);
  }
});

test("two tabs that edit the same entries overwrite nothing unseen and end up equal", async () => {
  let clashes = 0;
  for (const seed of SEEDS) {
    const { below, pick } = dice(seed);
    const server = new Server([entry("a", "start")]);
    const tabs = [0, 1].map(() => new Tab(server, `seed${seed}`));
    const seen = tabs.map(() => new Set(["start"]));
    for (let turn = 0; turn < 120; turn++) {
      const [side, action] = [below(2), pick([...EDITS, ...NETWORK, "keepMine", "takeTheirs"])];
      const [tab, before] = [tabs[side], Object.values(server.entries)];
      await act(tab, action, pick(["a", "b"]), `turn ${turn}`);
      for (const { id, remark } of before) {
        assert.ok(server.entries[id]?.remark === remark || seen[side].has(remark), `seed ${seed}, turn ${turn}`);
      }
      for (const shown of [...tab.store.all(), ...tab.saves.clashes.values()]) seen[side].add(shown?.remark);
      clashes += tab.saves.clashes.size;
    }
    for (const tab of [...tabs, ...tabs]) {
      await tab.catchUp();
      await act(tab, pick(["keepMine", "takeTheirs"]));
      await tab.catchUp();
    }
    for (const { entries, saves } of tabs)
      assert.deepEqual([entries, saves.state], [server.entries, "saved"], `seed ${seed}`);
  }
  assert.ok(clashes > SEEDS.length, "The sequences must lead to clashes.");
});

for (const [choice, remark] of [
  ["keepMine", "mine"],
  ["takeTheirs", "theirs"],
]) {
  test(`a clash saves nothing until ${choice} ends it`, async () => {
    const server = new Server([entry("a", "start")]);
    const [tab, other] = [new Tab(server), new Tab(server)];
    await act(other, "put", "a", "theirs");
    await other.catchUp();
    await act(tab, "put", "a", "mine");
    await tab.catchUp();
    assert.deepEqual([tab.saves.state, server.entries.a.remark], ["clash", "theirs"]);
    await act(tab, choice);
    await tab.catchUp();
    assert.deepEqual([tab.entries.a.remark, server.entries.a.remark], [remark, remark]);
  });
}

test("a save whose reply was lost is repeated by itself and applied once", async () => {
  const tab = new Tab(new Server());
  for (const action of ["put", "arrive", "drop"]) await act(tab, action, "a", "mine");
  assert.equal(tab.saves.state, "offline");
  for (const action of ["wait", "answer"]) await act(tab, action);
  assert.deepEqual([tab.saves.state, tab.server.version], ["saved", 1]);
});

test("a refused save is kept and is not repeated", async () => {
  const tab = new Tab(new Server());
  await act(tab, "put", "a", "mine");
  await tab.drop(new ApiError(400, { message: "Too many entries." }));
  await act(tab, "wait");
  assert.deepEqual([tab.saves.state, tab.saves.cause, tab.pending], ["refused", "Too many entries.", null]);
  assert.equal(new Tab(tab.server).entries.a.remark, "mine");
});

test("a design that is deleted while it is open says so, and keeps the edit", async () => {
  const tab = new Tab(new Server());
  await act(tab, "put", "a", "mine");
  await tab.drop(new ApiError(404, { message: "There is nothing here." }));
  assert.deepEqual([tab.saves.state, [...tab.saves.unsent.keys()]], ["refused", ["a"]]);
  assert.match(tab.saves.cause, /design was deleted/);
});

test("an entry that the server refuses holds no other back, and discarding takes only that one", async () => {
  const tab = new Tab(new Server([entry("a", "start")]));
  const others = [..."bcdef"].map((id) => entry(id, "fine"));
  await act(tab, "put", "x", "first");
  await act(tab, "drop");
  tab.store.apply({ put: others.toSpliced(2, 0, entry("a", "too long")) });
  await tab.catchUp();
  await act(tab, "put", "y", "later");
  await tab.catchUp();
  const saved = byId([entry("a", "start"), entry("x", "first"), entry("y", "later"), ...others]);
  assert.deepEqual([tab.saves.state, [...tab.saves.refused], tab.server.entries], ["refused", ["a"], saved]);
  tab.saves.discard();
  await tab.catchUp();
  assert.deepEqual([tab.saves.state, tab.entries], ["saved", saved]);
});

test("a save that arrives only after a reload does not bring back an entry that was deleted since", async () => {
  const old = new Tab(new Server());
  for (const action of ["put", "delete"]) await act(old, action, "a", "brief");
  const tab = new Tab(old.server);
  old.arrive();
  await tab.catchUp();
  assert.deepEqual([tab.server.entries, tab.entries, tab.saves.state], [{}, {}, "saved"]);
});

test("a deletion is saved although the reloaded page was written before the entry was", async () => {
  const old = new Tab(new Server());
  const page = old.server.load();
  for (const action of ["put", "delete", "answer"]) await act(old, action, "a", "brief");
  mock.method(old.server, "load", () => page, { times: 1 });
  const tab = new Tab(old.server);
  await tab.catchUp();
  assert.deepEqual([tab.server.entries, tab.entries], [{}, {}]);
});

/** Cut a tab off with an unsent entry, and open a second tab, which takes that entry over. */
async function takenOver() {
  const first = new Tab(new Server());
  await act(first, "put", "a", "unsent");
  await act(first, "drop");
  return [first, new Tab(first.server)];
}

test("an unsent entry that another tab saved and deleted stays deleted", async () => {
  for (const meanwhile of [[], [entry("b", "new")]]) {
    const [first, second] = await takenOver();
    await second.catchUp();
    await act(second, "delete", "a");
    await second.catchUp();
    first.store.apply({ put: meanwhile });
    await first.catchUp();
    assert.deepEqual([first.server.entries, first.entries], [byId(meanwhile), byId(meanwhile)]);
    assert.equal(first.saves.state, "saved");
  }
});

test("an unsent entry is not lost when the tab that took it over is closed, or the storage is cleared", async () => {
  for (const cleared of [false, true]) {
    const [first] = await takenOver();
    if (cleared) resetStorage();
    await first.catchUp();
    assert.deepEqual(first.server.entries, { a: entry("a", "unsent") });
    resetStorage();
  }
});
