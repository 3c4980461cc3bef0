// A rule deletes only the parts that it matches. So one that frees a site without saying what the site is bound to
// becomes a rule for each thing that it could be bound to. Each embedding falls under exactly one of these cases.
import type { Encoding } from "./encoding.ts";
import { type AgentSite, looseSites, type SiteRewrite, type SiteType, sameSite } from "./graph.ts";

export interface SideEffectCase {
  readonly rewrite: SiteRewrite;
  /** Bonds that it breaks, whose far end is none of the other freed sites. */
  readonly halfBonds: readonly (AgentSite & { readonly to: SiteType })[];
}

export function* sideEffectCases(
  encoding: Encoding,
  rewrite: SiteRewrite,
  loose = looseSites(rewrite),
  halfBonds: SideEffectCase["halfBonds"] = [],
): Generator<SideEffectCase> {
  if (loose.length === 0) return yield { rewrite, halfBonds };
  const [site, ...others] = loose;
  const { left } = rewrite;
  const testOf = (site: AgentSite) =>
    left.tests.filter((test) => test.kind === "bound").find((test) => sameSite(test, site));
  const allows = (site: AgentSite, far: SiteType) => (testOf(site)?.to ?? far) === far;
  const refined = (settled: readonly AgentSite[], tests = left.tests, bonds = left.bonds): SiteRewrite => ({
    ...rewrite,
    left: { ...left, bonds, tests: tests.filter((test) => !settled.some((site) => testOf(site) === test)) },
  });

  if (!testOf(site)) {
    yield* sideEffectCases(encoding, refined([], [...left.tests, { ...site, kind: "free" }]), others, halfBonds);
  }
  for (const { far } of encoding.endsAt(site.type).filter(({ far }) => allows(site, far))) {
    yield* sideEffectCases(encoding, refined([site]), others, [...halfBonds, { ...site, to: far }]);
    // Two atoms never match one part, so a bond between two of the freed sites is a case of its own.
    for (const other of others.filter((other) => other.type === far && allows(other, site.type))) {
      const joined = refined([site, other], left.tests, [...left.bonds, [site, other]]);
      yield* sideEffectCases(
        encoding,
        joined,
        others.filter((rest) => rest !== other),
        halfBonds,
      );
    }
  }
}
