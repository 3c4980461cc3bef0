// The value of a search that the rules of a turn share is kept in a cell, which is NaN until the search is made.
import type { SharedSearch } from "../../plan/passes/shared-searches.ts";
import type { DynamicsPlan } from "../../plan/plan.ts";
import type { Emitter } from "../emitter.ts";
import type { SearchCells } from "../expressions.ts";
import { assign, type Code, type Js } from "../js/code.ts";

const cellOf = ({ module }: Emitter, search: SharedSearch): Js => module.once(search, () => module.real());

export const searchCells = (emitter: Emitter<DynamicsPlan>, rule: number): SearchCells =>
  new Map(
    emitter.plan.sharedSearches.flatMap((search) =>
      search.uses
        .filter((use) => use.rule === rule)
        .map(({ expr }) => [expr, { cell: cellOf(emitter, search), stops: search.stops }] as const),
    ),
  );

export const forgetSearches = (emitter: Emitter<DynamicsPlan>, concerns: (search: SharedSearch) => boolean): Code =>
  emitter.plan.sharedSearches.filter(concerns).map((search) => assign(cellOf(emitter, search), "NaN"));
