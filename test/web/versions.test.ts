import fc from "fast-check";
import { expect, test } from "vitest";
import { VersionStore } from "../../src/web/page/models/versions.ts";
import { WorkingCopy } from "../../src/web/page/models/working-copy.ts";
import { PLAIN } from "../../src/web/site.ts";

/** A browser's storage, with room for `room.left` characters in one value. */
function storage(entries = [], room = { left: Infinity }) {
  const map = new Map(entries);
  return {
    map,
    get length() {
      return map.size;
    },
    key: (k) => [...map.keys()][k] ?? null,
    getItem: (key) => map.get(key) ?? null,
    removeItem: (key) => void map.delete(key),
    setItem(key, value) {
      if (value.length > room.left) throw new Error("quota");
      map.set(key, value);
    },
  };
}

const storeOn = (shared, own = storage()) =>
  new VersionStore(
    () => shared,
    () => own,
  );
const original = (text, settings = PLAIN, id = "file=m.rules") => ({
  id,
  source: { name: "m.rules", text, files: [] },
  settings,
});

const IDS = ["file=m.rules", "example=life", "link=abc"];
const action = fc.record({
  kind: fc.constantFrom(
    ...["type", "type", "type", "type over", "set", "revert", "restore", "delete"],
    ...["reload", "switch", "new tab", "duplicate tab", "close", "save", "reseed", "hear"],
  ),
  tab: fc.nat(),
  which: fc.nat(),
});

test("no sequence of typing, saving, reloading, opening tabs or switching models loses a text", () => {
  const holds = (actions) => {
    const shared = storage();
    const originals = IDS.map((id) => original(`the text of ${id}`, PLAIN, id));
    const opened = (own, model) => {
      const store = storeOn(shared, own);
      return { own, store, model, copy: new WorkingCopy(store, originals[model]), typed: undefined };
    };
    const tabs = [opened(storage(), 0)];
    // The model: a text that was typed is owed until the tab that typed it types on, or the user deletes it.
    const owed = new Set<{ id: string; text: string; settings: object }>();

    for (const [step, { kind, tab: drawn, which }] of actions.entries()) {
      const at = drawn % tabs.length;
      const tab = tabs[at];
      const { copy, store } = tab;
      const owe = (replaces) => {
        if (replaces) owed.delete(tab.typed);
        tab.typed = { id: copy.id, text: copy.text, settings: copy.settings };
        if (copy.text !== copy.originalText) owed.add(tab.typed);
      };
      const version = copy.earlier().at(which % copy.earlier().length);
      if (kind === "type") {
        copy.change({ text: `${copy.text} and edit ${step}` });
        owe(true);
      } else if (kind === "type over") {
        copy.change({ text: `${step} `.repeat(30).trim() });
        owe(false);
      } else if (kind === "set") {
        copy.change({ settings: { ...copy.settings, set: [["beta", `${step}`]] } });
        owe(true);
      } else if (kind === "revert") {
        copy.revert();
        tab.typed = undefined;
        expect(copy.changed).toBe(false);
      } else if (kind === "restore" && version) {
        copy.restore(version);
        tab.typed = undefined;
        expect([copy.text, copy.settings]).toEqual([version.text, version.settings]);
      } else if (kind === "delete" && version) {
        store.removeAlike(version);
        for (const one of owed) if (one.text === version.text) owed.delete(one);
      } else if (kind === "reload") {
        tabs[at] = opened(tab.own, tab.model);
        const current = copy.originalText === originals[tab.model].source.text;
        if (current && owed.has(tab.typed)) expect(tabs[at].copy.text).toBe(copy.text);
        if (!current && owed.has(tab.typed)) expect(tabs[at].copy.superseded).toBe(true);
      } else if (kind === "switch") tabs[at] = opened(tab.own, which % IDS.length);
      else if (kind === "new tab") tabs.push(opened(storage(), which % IDS.length));
      else if (kind === "duplicate tab") tabs.push(opened(storage([...tab.own.map]), tab.model));
      else if (kind === "close" && tabs.length > 1) tabs.splice(at, 1);
      // Another project's file of the same name, and a new export, are saves that no tab hears of.
      else if (kind === "save") originals[0] = original(`the file as saved at ${step}`, originals[0].settings);
      else if (kind === "reseed") originals[0] = original(originals[0].source.text, { ...PLAIN, seed: step });
      else if (kind === "hear" && tab.model === 0) {
        const saved = copy.originalText !== originals[0].source.text;
        const text = saved ? originals[0].source.text : copy.text;
        copy.rebase(originals[0]);
        if (saved) tab.typed = undefined;
        expect(copy.text).toBe(text);
      }

      // Whatever is owed, a page that opens now offers it, with its params.
      const later = storeOn(shared);
      for (const { id, text, settings } of owed)
        expect(later.of(id)).toContainEqual(expect.objectContaining({ text, settings }));
    }
  };
  fc.assert(fc.property(fc.array(action, { maxLength: 40, size: "max" }), holds), { seed: 1, numRuns: 200 });
});

test("typing keeps one version, and undoing it all leaves none", () => {
  const store = storeOn(storage());
  const copy = new WorkingCopy(store, original("object A\r\n"));
  for (const text of ["object A\n#", "object A\n# n", "object A\n# no"]) copy.change({ text });
  expect(store.all().map(({ text }) => text)).toEqual(["object A\n# no"]);
  copy.change({ text: "object A\n" });
  expect(store.all()).toEqual([]);
});

test("under other flags the edited text opens with those flags, and the earlier params are offered", () => {
  const shared = storage();
  new WorkingCopy(storeOn(shared), original("a")).change({ text: "ab", settings: { seed: 1, set: [["n", "2"]] } });
  const copy = new WorkingCopy(storeOn(shared), original("a", { ...PLAIN, seed: 9 }));
  expect([copy.text, copy.settings]).toEqual(["ab", { ...PLAIN, seed: 9 }]);
  expect(copy.earlier()).toMatchObject([{ settings: { set: [["n", "2"]] } }]);
});

test("a page that is open when the flags change offers the params that it had", () => {
  const copy = new WorkingCopy(storeOn(storage()), original("a"));
  copy.change({ settings: { seed: 1, set: [["n", "2"]] } });
  copy.rebase(original("a", { ...PLAIN, seed: 9 }));
  expect([copy.settings.seed, copy.earlier()]).toMatchObject([9, [{ settings: { set: [["n", "2"]] } }]]);
});

test("what the browser refuses is kept in the page, and stored once there is room", () => {
  const room = { left: 0 };
  const shared = storage([], room);
  const store = storeOn(shared);
  const copy = new WorkingCopy(store, original("a"));
  copy.change({ text: "ab" });
  expect([store.unsaved, new WorkingCopy(store, original("a")).text]).toEqual([true, "ab"]);
  room.left = Infinity;
  copy.restore({ text: "abc", settings: PLAIN });
  expect([store.unsaved, storeOn(shared).all().length]).toEqual([false, 2]);

  const denied = () => {
    throw new Error("denied");
  };
  const none = new VersionStore(denied, denied);
  new WorkingCopy(none, original("a")).change({ text: "ab" });
  expect(none.all()).toMatchObject([{ text: "ab" }]);
});

test("edits that release 0.2.0 stored open again, or are offered, and stay where they are", () => {
  const stored = (name) =>
    `{"name":"${name}","text":"a","settings":{"seed":1,"set":[]}}\n{"name":"${name}","text":"ab","settings":{"seed":7,"set":[["n","2"]]}}`;
  const entries = [
    ["pushout / my model.rules", stored("my model.rules")],
    ["pushout /site/index.html example=life", stored("life.rules")],
    ["pushout / link=abc", stored("m.rules")],
    ["pushout / damaged.rules", "{"],
    ["another page's", "1"],
  ];
  const shared = storage(entries);
  for (const id of ["file=my%20model.rules", "example=life", "link=abc"]) {
    const same = new WorkingCopy(storeOn(shared), original("a", PLAIN, id));
    expect([same.text, same.settings]).toEqual(["ab", { seed: 7, set: [["n", "2"]] }]);
    const saved = new WorkingCopy(storeOn(shared), original("another", PLAIN, id));
    expect([saved.text, saved.superseded, saved.earlier()]).toMatchObject(["another", true, [{ text: "ab" }]]);
    same.change({ text: "abc" });
  }
  expect([...shared.map].slice(0, entries.length)).toEqual(entries);
});
