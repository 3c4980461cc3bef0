// Conway's Life from spans whose conditions spell out n different neighbours.
import { exists, forbid } from "../../src/index.ts";
import { life, neighbours } from "./life-from-spans.ts";

export default life((L, { min, max }) => [
  ...(min === undefined ? [] : [exists(neighbours(L, min))]),
  ...(max === undefined ? [] : [forbid(neighbours(L, max + 1))]),
]);
