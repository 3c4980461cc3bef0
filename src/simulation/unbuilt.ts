// Forms that the checker accepts and the engine does not run yet.
import type { Model } from "../model/model.ts";

export function refuseUnbuilt(_model: Model): void {}
