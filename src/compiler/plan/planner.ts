// Chooses how each aggregate is worked out, and holds the views and memos that this takes.
import {
  aggregate,
  all,
  apply,
  atomRef,
  BOOL,
  children,
  constant,
  contains,
  INT,
  isRandom,
  mapChildren,
  objectOf,
  REAL,
  readsClock,
  substitute,
} from "../../model/expressions.ts";
import type { Atom, Expr, Pattern } from "../../model/model.ts";
import { asCondition, indicator, keptAggregate } from "./matching/aggregates.ts";
import { levelOf, reachesAll, readsOf, thresholdOf } from "./matching/reads.ts";
import { findRoots, keyJoins, type Rooted } from "./matching/roots.ts";
import { planSearch, type Search } from "./matching/search.ts";
import { isGlobal, isSafe, signature } from "./matching/terms.ts";
import { isOwn, type Memo, type Read, type Subject, type View, type Watcher } from "./matching/watchers.ts";
import type { Layout } from "./storage/layout.ts";
import type { Strategy } from "./strategies.ts";

/**
 * When an expression is evaluated, which decides what is worth keeping for it.
 * - `maintained`: after every change, so its aggregates become counters.
 * - `ring`: when a clock rings. Only what would otherwise scan a table is kept.
 * - `observed`: at samples. Only the cheapest counts are kept, and nothing that could reorder the dynamics.
 * - `plain`: in a block or a flow, where only the counts that the writes themselves keep are whole.
 */
export type Mode = "maintained" | "ring" | "observed" | "plain";

interface WatchOptions {
  readonly idle?: boolean;
  readonly marked?: boolean;
  /** It is kept by the writes themselves, and so hears of nothing. */
  readonly eager?: boolean;
  readonly level?: number;
}

interface ViewOptions extends Partial<Pick<View, "key" | "weight" | "fold" | "relay">> {
  /** For a relay, the table of its keys. */
  readonly keys?: number;
}

type AggregateExpr = Extract<Expr, { kind: "aggregate" }>;

const ZERO = constant(0, INT);
const isSteady = (expr: Expr) => !readsClock(expr) && !isRandom(expr) && !contains(expr, (e) => e.kind === "delta");

export class Planner {
  readonly layout: Layout;
  readonly watchers: Watcher[] = [];
  readonly views: View[] = [];
  /** The views from which rates draw their matches. */
  readonly raced: View[] = [];
  readonly memos: Memo[] = [];
  readonly strategies = new Set<Strategy>();
  /** What is being planned, for the errors of what is kept on its behalf. */
  subject: Subject = { name: "the model" };
  private ids = 0;
  private readonly lowered = new Map<Mode, WeakMap<Expr, Expr>>();
  private readonly searches = new WeakMap<Pattern, Search>();
  private readonly modes = new WeakMap<Pattern, Mode>();

  constructor(layout: Layout) {
    this.layout = layout;
  }

  atom(object: number): Atom {
    return { ...this.layout.variable(), object, fields: [] };
  }

  /**
   * A new watcher. It looks at once if its reads are whole by then, or if it is `idle`: harmless to run in the
   * middle of a step. `level` is the least that it needs for what it reads but need not hear of.
   */
  watch(table: number | undefined, reads: readonly Read[], options: WatchOptions = {}): Watcher {
    const level = Math.max(levelOf(this.layout, reads), options.level ?? 0);
    const wide = table !== undefined && reads.some(reachesAll);
    if (wide) this.strategies.add("look at every root");
    const crosses = table !== undefined && reads.some(thresholdOf);
    if (crosses) this.strategies.add("thresholds");
    const direct = !wide && !crosses && !options.marked && (level === 0 || options.idle === true);
    const watcher = { id: this.ids++, table, reads, level, direct, subject: this.subject };
    if (!options.eager) this.watchers.push(watcher);
    this.layout.version++;
    return watcher;
  }

  /** The same value, with aggregates replaced by counters or by searches over their roots. */
  lower(expr: Expr, mode: Mode): Expr {
    const known = this.lowered.get(mode) ?? new WeakMap();
    this.lowered.set(mode, known);
    let result = known.get(expr);
    if (!result) {
      result =
        expr.kind === "aggregate"
          ? this.aggregate(expr, mode)
          : asCondition(mapChildren(expr, (e) => this.lower(e, mode)));
      known.set(expr, result).set(result, result);
    }
    return result;
  }

  /** Lowers what a root reads. Its global parts become memos, so that all roots are looked at only on a real change. */
  maintain(expr: Expr): Expr {
    const memoise = (e: Expr): Expr => {
      if (e.kind === "constant" || e.kind === "var") return e;
      if (isGlobal(e) && isSteady(e) && e.type.kind !== "part" && contains(e, ({ kind }) => kind === "var")) {
        return this.memo(e);
      }
      const inner = mapChildren(e, memoise);
      return children(inner).every((child, i) => child === children(e)[i]) ? e : inner;
    };
    return memoise(this.lower(expr, "maintained"));
  }

  rooted(pattern: Pattern, mode: Mode): Rooted {
    const rooted = findRoots(this.layout, pattern);
    if (rooted.paths.size > 0) this.strategies.add("determined atoms");
    if (mode !== "maintained") return rooted;
    const keyed = keyJoins(this.layout, rooted);
    if (keyed.conditions !== rooted.conditions) this.strategies.add("hidden key");
    return keyed;
  }

  /** The search for the pattern of a lowered aggregate. */
  searchOf(pattern: Pattern): Search {
    let search = this.searches.get(pattern);
    if (!search) {
      search = planSearch(this, pattern.atoms, pattern.conditions, this.modes.get(pattern) ?? "maintained");
      this.searches.set(pattern, search);
    }
    return search;
  }

  view(root: Atom, stated: readonly Expr[], options: ViewOptions = {}): View {
    const { layout } = this;
    const { key, fold, relay } = options;
    const conditions = stated.map((condition) => this.maintain(condition));
    const weight = options.weight && this.maintain(options.weight);
    const parts = [key, weight, ...conditions].map((expr) => expr && signature(expr, [root]));
    const path = relay && [
      JSON.stringify([relay.link, relay.key]),
      ...relay.conditions.map((c) => signature(c, [root, relay.edge])),
    ];
    return layout.once(`view ${root.object} ${fold} ${path} ${parts.join(";")}`, () => {
      const values = [key, weight].flatMap((expr) => expr ?? []);
      const safe = conditions.every((condition) => isSafe(layout, condition));
      const isRate = weight !== undefined && !fold;
      const own = [...conditions, ...values].every((expr) => isOwn(layout, expr));
      const eager = safe && own && !isRate && layout.tables[root.object].kind === "object";
      // Looking in the middle of a step does no harm if nothing can fail, and it is cheap if nothing is searched.
      const idle =
        safe && ![...conditions, ...values].some((expr) => contains(expr, ({ kind }) => kind === "aggregate"));
      const reads = readsOf(this, [root], conditions, values);
      const watcher = this.watch(root.object, reads, { idle, eager });
      if (eager) this.strategies.add("eager view");
      const shape = { table: root.object, root, conditions, key, weight, fold, relay, eager };
      const view: View = { ...watcher, ...shape, drawn: false, indexed: !eager, total: { table: 0, field: 0 } };
      const type = weight ? REAL : INT;
      const keys = key ? objectOf(key) : options.keys;
      view.total =
        keys === undefined
          ? layout.addGlobal(type, { kind: "total", view })
          : layout.addField(keys, { kind: "total", type, view });
      this.views.push(view);
      return view;
    });
  }

  /** Notes that a member may leave without having just been drawn. */
  indexes(view: View): void {
    if (!view.indexed && view.drawn) this.layout.version++;
    view.indexed = true;
  }

  draws(view: View): View {
    if (!view.drawn) this.layout.version++;
    view.drawn = true;
    return view;
  }

  total({ total }: View, key?: Expr): Expr {
    return "kind" in total ? total : this.layout.read(key as Expr, total.field);
  }

  private memo(value: Expr): Expr {
    return this.layout.once(`memo ${signature(value)}`, () => {
      const memo: Memo = {
        ...this.watch(undefined, readsOf(this, [], [], [value]), { marked: true }),
        value,
        index: 0,
      };
      const read = this.layout.addGlobal(value.type, { kind: "memo", memo });
      memo.index = read.index;
      this.memos.push(memo);
      this.strategies.add("memo");
      return read;
    });
  }

  private aggregate(expr: AggregateExpr, mode: Mode): Expr {
    const { op, type } = expr;
    const rooted = this.rooted(expr.pattern, mode);
    const stated = op === "pick" ? atomRef(expr.pattern.atoms[0]) : expr.term;
    const term = stated && substitute(stated, rooted.paths);
    const { roots } = rooted;
    if (roots.length === 0 && (op === "exists" || op === "count" || op === "sum")) {
      const found = all(rooted.conditions);
      return this.lower(op === "exists" ? found : term ? apply("if", type, found, term, ZERO) : indicator(found), mode);
    }
    const kept = roots.length === 1 && keptAggregate(this, mode, op, roots[0], rooted.conditions, term);
    if (kept) return op === "exists" ? apply(">", BOOL, kept, ZERO) : kept;
    const pattern = { atoms: roots, conditions: rooted.conditions.map((c) => this.lower(c, mode)), overlap: true };
    this.modes.set(pattern, mode);
    const search = aggregate(op, type, pattern, term && this.lower(term, mode));
    if (mode !== "maintained") return search;
    this.strategies.add("search");
    return roots.length > 0 && isGlobal(search) && isSteady(search) ? this.memo(search) : search;
  }
}
