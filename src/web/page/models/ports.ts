// A browser has a storage for each port of a host, but one set of cookies for all. So a cookie is how the page on one
// port learns that versions are kept for another.

const COOKIE = "pushout-versions-";
/** The longest that browsers allow: 400 days. */
const LIFETIME = 400 * 86_400;

/** Records whether this port `holds` versions, and gives the others that do. */
export function otherPorts(holds: boolean): string[] {
  if (location.port === "" || !navigator.cookieEnabled) return [];
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is not in every browser that is supported
  document.cookie = `${COOKIE}${location.port}=1; path=/; samesite=strict; max-age=${holds ? LIFETIME : 0}`;
  const ports = [...document.cookie.matchAll(new RegExp(`${COOKIE}(\\d+)=`, "g"))].map(([, port]) => port);
  return ports.filter((port) => port !== location.port);
}
