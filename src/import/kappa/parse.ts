// The sentences of a Kappa 4 file. Nothing marks the end of one, so each takes as much as it can, as in KaSim.
import type { Source } from "../../formats/data.ts";
import type { Place } from "../../model/errors.ts";
import { FormulaParser } from "./parse-formula.ts";
import { atAgent, parseAgent, parseMixture } from "./parse-mixture.ts";
import {
  type KappaEffect,
  type KappaFile,
  type KappaFormula,
  type KappaRate,
  type KappaRewrite,
  type RuleSide,
  refuse,
  type TokenAmount,
} from "./syntax.ts";
import { KappaTokens } from "./tokens.ts";

const SHORTHANDS = ["%conflict:", "%sequential_bond:"];
const OUTPUT_EFFECTS = ["$SNAPSHOT", "$DIN", "$TRACK", "$PRINT", "$PRINTF", "$PLOTENTRY", "$SPECIES_OF"];

class KappaParser {
  readonly file: KappaFile = {
    signatures: [],
    tokens: [],
    guards: [],
    variables: [],
    columns: [],
    rules: [],
    inits: [],
    interventions: [],
    counted: [],
    ignored: [],
  };
  private readonly tokens: KappaTokens;
  private readonly formulas: FormulaParser;

  constructor({ text, path }: Source) {
    this.tokens = new KappaTokens(text, path);
    this.formulas = new FormulaParser(this.tokens, this.file.counted);
    while (this.tokens.peek().type !== "end") this.sentence();
  }

  private sentence(): void {
    const { tokens, file } = this;
    if (tokens.peek().type === "directive") this.directive();
    else if (tokens.peek().type === "label" && tokens.peek(1).text === "=") file.variables.push(this.variable("="));
    else this.rule();
  }

  private directive(): void {
    const { tokens, formulas, file } = this;
    const { text, place } = tokens.peek();
    if (text === "%mod:") {
      this.intervention();
      return;
    }
    tokens.next();
    switch (text) {
      case "%agent:":
        file.signatures.push(parseAgent(tokens));
        break;
      case "%token:":
        file.tokens.push(tokens.name("the name of a token", "id"));
        break;
      case "%var:":
        file.variables.push(this.variable());
        break;
      case "%obs:": {
        const variable = this.variable();
        const { text, place } = variable.name;
        file.variables.push(variable);
        file.columns.push({ text, value: { kind: "variable", name: text, place } });
        break;
      }
      case "%plot:": {
        const first = tokens.peek();
        const value = formulas.number();
        file.columns.push({ text: value.kind === "variable" ? value.name : tokens.since(first), value });
        break;
      }
      case "%init:":
        this.init();
        break;
      case "%guard_param:": {
        const name = tokens.name("a name", "id");
        const { text } = tokens.take("[true]", "[false]") ?? tokens.fail('"[true]" or "[false]"');
        file.guards.push({ name, value: text === "[true]" });
        break;
      }
      case "%working_set:":
        tokens.expect("[");
        while (!tokens.take("]")) this.rule();
        break;
      case "%def:":
        this.setting(place);
        break;
      default:
        if (!SHORTHANDS.includes(text)) refuse(place, `Kappa 4 has no directive ${text}`);
        refuse(place, `${text} has no translation`, "write out the rules that it stands for");
    }
  }

  private variable(sign?: string) {
    const name = this.tokens.name("the name of a variable", "label", "id");
    if (sign) this.tokens.expect(sign);
    const value = this.formulas.number();
    const remark = this.tokens.remark();
    return { name, value, ...(remark && { remark }) };
  }

  private setting(place: Place): void {
    const { tokens } = this;
    const [name, value] = ["a setting", "its value"].map(
      (what) => tokens.name(`${what}, in double quotes`, "string").text,
    );
    while (tokens.peek().type === "string") tokens.next();
    if (name === "T0" && Number(value) !== 0) refuse(place, '%def: "T0" has no translation', "a run starts at time 0");
    this.file.ignored.push({ text: `%def "${name}"`, place });
  }

  private init(): void {
    const { tokens, formulas, file } = this;
    const guard = formulas.guard();
    const add = (effect: KappaEffect) => file.inits.push({ effect, ...(guard && { guard }) });
    if (tokens.peek(1).text === "<-") {
      add(this.assignment("+="));
      return;
    }
    const value = formulas.number();
    const bracketed = tokens.take("(");
    if (bracketed || atAgent(tokens)) add(this.everyAgent("+", value));
    else {
      do add({ kind: "token", name: tokens.name("agents or a token", "id"), op: "+=", value });
      while (tokens.take(","));
    }
    if (bracketed) tokens.expect(")");
  }

  private assignment(op: "=" | "+="): KappaEffect {
    const name = this.tokens.name("a token", "id");
    this.tokens.expect("<-");
    return { kind: "token", name, op, value: this.formulas.number() };
  }

  /** Adds or deletes the mixture that comes next. */
  private everyAgent(edit: "+" | "-", times: KappaFormula): KappaEffect {
    const { place } = this.tokens.peek();
    const mixture = parseMixture(this.tokens).map((agent) => agent && { ...agent, edit });
    return { kind: "apply", times, rewrite: { left: { mixture, tokens: [] }, place } };
  }

  private side(): RuleSide {
    const { tokens } = this;
    const mixture = atAgent(tokens) ? parseMixture(tokens) : [];
    const amounts: TokenAmount[] = [];
    if (tokens.take("|")) {
      do amounts.push({ amount: this.formulas.factor(), token: tokens.name("a token", "id") });
      while (tokens.take(","));
    }
    return { mixture, tokens: amounts };
  }

  private rewrite(...arrows: readonly string[]): KappaRewrite & { readonly arrow?: string } {
    const { tokens } = this;
    const { place } = tokens.peek();
    if (!atAgent(tokens) && !tokens.at("|", ...arrows)) tokens.fail("a rule or a directive");
    const left = this.side();
    const arrow = tokens.take(...arrows)?.text;
    return { left, place, ...(arrow && { arrow, right: this.side() }) };
  }

  private rate(): KappaRate {
    const { tokens, formulas } = this;
    const binary = tokens.at("{") ? undefined : formulas.number();
    if (binary && !tokens.at("{")) return { binary };
    tokens.expect("{");
    const unary = { unary: formulas.number(), ...(tokens.take(":") && { horizon: formulas.number() }) };
    tokens.expect("}");
    return { binary: binary ?? formulas.number(), ...unary };
  }

  private rule(): void {
    const { tokens } = this;
    const first = tokens.peek();
    const label = first.type === "label" ? tokens.name("", "label").text : undefined;
    const guard = this.formulas.guard();
    const { arrow, ...rewrite } = this.rewrite("->", "<->");
    if (!tokens.take("@")) tokens.fail('"@" and a rate');
    const rate = this.rate();
    if (arrow === "<->" && !tokens.take(",")) tokens.fail('"," and the rate of the reverse rule');
    const back = arrow === "<->" ? this.rate() : undefined;
    const shared = { ...(label && { label }), ...(guard && { guard }), text: tokens.since(first) };
    this.file.rules.push({ ...shared, reversed: false, rewrite, rate });
    if (back && rewrite.right) {
      const swapped = { left: rewrite.right, right: rewrite.left, place: rewrite.place };
      this.file.rules.push({ ...shared, reversed: true, rewrite: swapped, rate: back });
    }
  }

  private intervention(): void {
    const { tokens, formulas } = this;
    const first = tokens.next();
    const period = tokens.take("alarm") && tokens.name("the alarm's period, as a number", "number");
    if (period && !(Number(period.text) > 0)) refuse(period.place, "an alarm's period must be above 0");
    const condition = tokens.at("do") ? undefined : formulas.condition();
    tokens.expect("do");
    const effects = this.effects();
    const repeat = tokens.take("repeat") && formulas.condition();
    this.file.interventions.push({
      text: tokens.since(first),
      place: first.place,
      effects,
      ...(period && { alarm: Number(period.text) }),
      ...(condition && { condition }),
      ...(repeat && { repeat }),
    });
  }

  private effects(): KappaEffect[] {
    const { tokens } = this;
    const effects: KappaEffect[] = [];
    let open = 0;
    do {
      while (tokens.take("(")) open++;
      effects.push(...this.effect());
      while (tokens.take(";") || (open > 0 && tokens.take(")") && open--));
    } while (open > 0 || tokens.at("(") || tokens.peek().type === "effect" || tokens.peek(1).text === "<-");
    return effects;
  }

  private effect(): KappaEffect[] {
    const { tokens, formulas } = this;
    if (tokens.peek(1).text === "<-") return [this.assignment("=")];
    const name = tokens.name('an effect, such as "$ADD"', "effect");
    switch (name.text) {
      case "$ADD":
        return [this.everyAgent("+", formulas.number())];
      case "$DEL":
        return [this.everyAgent("-", formulas.number())];
      case "$APPLY":
        return [{ kind: "apply", times: formulas.number(), rewrite: this.rewrite("->") }];
      case "$UPDATE":
        return [{ kind: "update", name: tokens.name("a variable", "label", "id"), value: formulas.number() }];
      case "$STOP":
        if (this.skipArguments()) this.file.ignored.push({ ...name, text: "the snapshot of $STOP" });
        return [{ kind: "stop" }];
      default:
        if (!OUTPUT_EFFECTS.includes(name.text)) refuse(name.place, `Kappa 4 has no effect ${name.text}`);
        this.skipArguments();
        this.file.ignored.push(name);
        return [];
    }
  }

  /** Passes over what an effect would write, and tells whether there was anything. */
  private skipArguments(): boolean {
    const { tokens } = this;
    const first = tokens.peek();
    const ended = () => tokens.at(";", "repeat") || ["end", "directive"].includes(tokens.peek().type);
    for (let open = 0; !ended() && !(open === 0 && tokens.at(")")); tokens.next()) {
      // Without this, a missing ";" would swallow the rules that follow.
      if (tokens.peek().type === "effect" || tokens.at("@")) tokens.fail('";" after the effect');
      open += Number(tokens.at("(")) - Number(tokens.at(")"));
    }
    return tokens.peek() !== first;
  }
}

export const parseKappa = (source: Source): KappaFile => new KappaParser(source).file;
