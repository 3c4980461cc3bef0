// Follows the served model as its file is saved, and says so when that has stopped.
import type { SiteData } from "../site.ts";
import { byId, say } from "./dom.ts";

function warn(reason: string | undefined): void {
  byId("unfollowed").hidden = reason === undefined;
  say(byId("unfollowed"), reason === undefined ? "" : `This page is not following the model's file: ${reason}.`);
}

/** `changed` is called whenever the server has other files or flags than the page was last told of. */
export function followServer(first: SiteData, changed: (site: SiteData) => void): void {
  let known = JSON.stringify(first.model);
  let changes: EventSource | undefined;
  // A browser allows few connections to one server, so a hidden tab gives up its own. It is told all on its return.
  const listen = () => {
    changes?.close();
    if (document.hidden) return;
    changes = new EventSource("changes");
    changes.onerror = () => warn('"pushout play" has ended');
    changes.onmessage = ({ data }) => {
      const site: SiteData = JSON.parse(data);
      warn(site.live ? site.trouble : '"pushout play" has been started again with no model');
      if (JSON.stringify(site.model) === known) return;
      known = JSON.stringify(site.model);
      changed(site);
    };
  };
  listen();
  document.addEventListener("visibilitychange", listen);
}
