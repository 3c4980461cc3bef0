// The menu of a model's earlier versions.
import { clipped } from "../../../render/text.ts";
import { byId, fill, h, say } from "../dom.ts";
import { settingWords } from "../settings/command.ts";
import type { Version } from "./versions.ts";
import type { WorkingCopy } from "./working-copy.ts";

const SHOWN_LINES = 3;

/** The lines by which a version is known: those that the model's own text lacks. */
function ownLines({ text }: Version, original: string): string {
  const known = new Set(original.split("\n"));
  const lines = text.split("\n").filter((line) => !known.has(line));
  if (lines.length === 0) return text === original ? "The text is unchanged." : "Lines are only removed or moved.";
  const more = lines.length > SHOWN_LINES ? [`and ${lines.length - SHOWN_LINES} more`] : [];
  return [...lines.slice(0, SHOWN_LINES).map((line) => clipped(line.trim(), 80)), ...more].join("\n");
}

/** `elsewhere` are the other ports for which the browser keeps versions. */
export function showVersions(
  copy: WorkingCopy,
  elsewhere: readonly string[],
  actions: Record<"open" | "remove", (version: Version) => void>,
): void {
  const versions = copy.earlier();
  const menu = byId("version-list");
  const none = versions.length + elsewhere.length === 0;
  byId("versions").hidden = none;
  say(byId("versions"), versions.length > 0 ? `Versions (${versions.length})` : "Versions");
  const items = versions.map((version) => {
    const open = () => {
      menu.hidePopover();
      actions.open(version);
    };
    const remove = () => confirm("Delete this version for good?") && actions.remove(version);
    const when = version.savedAt
      ? new Date(version.savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })
      : "Earlier";
    return h(
      "li",
      {},
      h("b", {}, when),
      h("button", { type: "button", className: "quiet", onclick: open }, "Open"),
      h("button", { type: "button", className: "quiet", onclick: remove }, "Delete"),
      h("pre", {}, ownLines(version, copy.originalText)),
      h("small", {}, settingWords(version.settings).join(" ")),
    );
  });
  const pointers = elsewhere.map((port) =>
    h("li", {}, `Edits made on port ${port} are kept there. To see them:`, h("pre", {}, `pushout play --port ${port}`)),
  );
  fill(menu, ...items, ...pointers);
  if (none && menu.matches(":popover-open")) menu.hidePopover();
}
