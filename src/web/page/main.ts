// The page's start: what its address names, and the bar above it.
import type { SiteData } from "../site.ts";
import { byId, complain, notify } from "./dom.ts";
import { listDownloads } from "./downloads.ts";
import { followServer } from "./following.ts";
import { entryAt, galleryOptions, home, newModelId } from "./models/catalogue.ts";
import { pack } from "./models/link.ts";
import { VersionStore } from "./models/versions.ts";
import { Playground } from "./playground.ts";

let site: SiteData = JSON.parse(byId("site").textContent);
let playground: Playground;
const store = new VersionStore(
  () => localStorage,
  () => sessionStorage,
);
const gallery = byId<HTMLSelectElement>("gallery");

/** Opens what the address names. */
async function navigate(): Promise<void> {
  const { hash } = location;
  let failure: unknown;
  const entry = await entryAt(hash.slice(1), site, store.all()).catch((error) => {
    failure = error;
    return home(site);
  });
  if (playground && hash !== location.hash) return;
  if (!playground) playground = new Playground(store, entry);
  else if (JSON.stringify(entry) !== JSON.stringify(playground.entry)) playground.open(entry);
  gallery.replaceChildren(...galleryOptions(site, entry, store.all()));
  if (failure) complain(failure);
}

function newModel(): void {
  const taken = new Set([playground.entry.id, ...store.all().map(({ model }) => model)]);
  let suggested = "untitled";
  for (let k = 2; taken.has(newModelId(suggested)); k++) suggested = `untitled-${k}`;
  const name = prompt("A name for the new model:", suggested);
  if (name !== null) location.hash = newModelId(name.trim() || suggested);
}

async function share(): Promise<void> {
  await playground.settled();
  const address = new URL(`#link=${await pack(playground.shared)}`, location.href).href;
  const fault = playground.faulty ? ". The text has a fault, so the link will not give the run that you see" : "";
  const what = `link to this model, with its params and seed${fault}`;
  try {
    await navigator.clipboard.writeText(address);
    notify(`Copied a ${what}.`);
  } catch {
    prompt(`A ${what}:`, address);
  }
}

void navigate().then(() => {
  addEventListener("hashchange", navigate);
  gallery.onchange = () => {
    location.hash = gallery.value;
  };
  byId("new").onclick = newModel;
  byId("share").onclick = share;
  byId("downloads").addEventListener(
    "beforetoggle",
    ({ newState }) => newState === "open" && listDownloads(playground),
  );
  addEventListener("beforeunload", (event) => store.unsaved && event.preventDefault());
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      event.stopPropagation();
      void playground.panel.toggle();
    },
    { capture: true },
  );
  if (!site.live) return;
  followServer(site, (changed) => {
    site = changed;
    void navigate();
  });
});
