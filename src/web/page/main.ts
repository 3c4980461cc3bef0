// The page's start: what its address names, and the bar above it.
import { faultsOf } from "../remote.ts";
import type { SiteData } from "../site.ts";
import { byId, fill, h } from "./dom.ts";
import { downloads, save } from "./downloads.ts";
import { entryAt, galleryOptions, home, served, sharedOf } from "./models/catalogue.ts";
import { pack } from "./models/link.ts";
import { notify, Playground } from "./playground.ts";

let site: SiteData = JSON.parse(byId("site").textContent);
let playground: Playground;
let changes: EventSource | undefined;
const gallery = byId<HTMLSelectElement>("gallery");
const menu = byId("downloads");

const complain = (error: unknown) => notify(faultsOf(error)[0].message);

async function follow(): Promise<void> {
  let failure: unknown;
  const entry = await entryAt(location.hash.slice(1), site).catch((error) => {
    failure = error;
    return home(site);
  });
  gallery.replaceChildren(...galleryOptions(site, entry));
  if (playground) playground.open(entry);
  else playground = new Playground(entry);
  if (failure) complain(failure);
}

async function share(): Promise<void> {
  const address = new URL(`#link=${await pack(sharedOf(playground.source, playground.settings))}`, location.href).href;
  try {
    await navigator.clipboard.writeText(address);
    notify("Copied a link to this model, with its params and seed.");
  } catch {
    prompt("A link to this model, with its params and seed:", address);
  }
}

function listDownloads(): void {
  const all = downloads(playground.source, playground.panel.runs, playground.checker);
  const items = all.flatMap((download, k) => {
    const onclick = () => {
      menu.hidePopover();
      save(download).catch(complain);
    };
    const { heading, title } = download;
    return [
      heading !== (all[k - 1]?.heading ?? "") && h("b", {}, heading),
      h("button", { type: "button", onclick }, title),
    ];
  });
  fill(menu, ...items);
}

/** A browser allows few connections to one server, so a hidden tab gives up its own. It is told all on its return. */
function listen(): void {
  changes?.close();
  if (document.hidden) return;
  changes = new EventSource("changes");
  changes.onmessage = ({ data }) => {
    if (data === JSON.stringify(site)) return;
    site = JSON.parse(data);
    const entry = served(site);
    if (entry?.id === playground.id) playground.reload(entry);
  };
}

void follow().then(() => {
  addEventListener("hashchange", follow);
  gallery.onchange = () => {
    location.hash = gallery.value;
  };
  byId("share").onclick = share;
  menu.addEventListener("beforetoggle", listDownloads);
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      event.stopPropagation();
      playground.panel.toggle();
    },
    { capture: true },
  );
  if (!site.live) return;
  listen();
  document.addEventListener("visibilitychange", listen);
});
