// Starts a worker thread from the TypeScript sources. In the bundle, dist/thread.js takes this file's place.
import { tsImport } from "tsx/esm/api";

export default (await tsImport("./workers/thread.ts", import.meta.url)).default;
