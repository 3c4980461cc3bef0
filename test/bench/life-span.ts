// Conway's Life from spans with counted conditions.
import { count } from "../../src/index.ts";
import { life, neighbours } from "./life-from-spans.ts";

export default life((L, bounds) => [count(neighbours(L, 1), bounds)]);
