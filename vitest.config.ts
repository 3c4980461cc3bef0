import { defineConfig } from "vitest/config";

/** What `npm run test:quick` leaves out: the tests that start programs, browsers or servers, and the long random ones. */
const SLOW = [
  "test/{cli,package,studies,testing}/**",
  "test/**/docs.test.ts",
  "test/differential/{engine,looking,referee}*",
  "test/algebra/{instances,rewrite}.test.ts",
  "test/{formats/table,web/controls}.test.ts",
  "test/random/{distributions,random}.test.ts",
  "test/experiment/{audit/audit,audit/statistics,executor,preparer,fit/*}.test.ts",
  "test/frontend/{builder/builder,spans/agreement,limits}.test.ts",
  "test/render/{draw,plots,report}.test.ts",
  "test/runtime/integrators.test.ts",
  "test/simulation/{closed-forms,library,parametric,particles,resume,simulation}.test.ts",
  "test/web/{browser,firefox,server}.test.ts",
];

export default defineConfig(({ mode }) => ({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 120_000,
    // Loading the sources anew for each file would take longer than most of the tests do.
    isolate: false,
    ...(mode === "quick" && { exclude: SLOW }),
  },
}));
