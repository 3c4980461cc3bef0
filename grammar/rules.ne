# The rule language. `npm run grammar` compiles this file; src/frontend/language/parse.ts runs it.
#
# A constructor gets the parts of its rule without the punctuation ( ) [ ] { } , : and a rule with no constructor
# stands for its last such part. Lists are left-recursive, because `:*` is quadratic. The lexer drops a list's
# last comma.

@preprocessor typescript
@{%
import * as t from "./constructors.ts";
import { lexer } from "./lexer.ts";
%}
@lexer lexer

declarations -> null {% t.list %} | declarations declaration {% t.append %}
declaration ->
    "param" name (":" name):? "=" expr ("~" expr):?            {% t.global %}
  | "var" name (":" name):? "=" expr                           {% t.global %}
  | "let" name ("(" parameters:? ")"):? "=" expr               {% t.definition %}
  | "enum" name "{" names:? "}"                                {% t.enumeration %}
  | "object" name ("{" fields:? "}"):?                         {% t.object %}
  | "equation" name ":" name "=>" expr                         {% t.equation %}
  | ("rule" | "flow") name "{" clauses "}"                     {% t.rule %}
  | "init" block                                               {% t.init %}
  | ("at" | "every" | "when") expr block                       {% t.timedBlock %}
  | "observe" name ("[" family "]"):? ("=" | "~") expr         {% t.observable %}
  | "invariant" expr                                           {% t.valued %}
  | "schedule" "{" entries "}"                                 {% t.schedule %}
  | "space" "{" axes "}"                                       {% t.space %}
  | "view" "{" viewEntries "}"                                 {% t.view %}
  | "import" %string                                           {% t.importing %}

parameter -> name ":" name                                     {% t.parameter %}
field -> word ":" name "unique":? ("=" expr):?                 {% t.fieldDeclaration %}
family -> index ("," family):?                                 {% t.family %}
index -> name ":" name ("{" values "}"):? {% t.typedIndex %} | name "=" expr "to" expr {% t.rangeIndex %}
axis -> word ("wrap" expr):?                                   {% t.axis %}

entry ->
    ("start" | "until" | "sample" | "step") expr               {% t.valued %}
  | ("update" | "conflict" | "mode" | "rule_order" | "integrator" | "streams") name {% t.valued %}
  | "phase" phase                                              {% t.phaseEntry %}
phase -> names ("(" name ")"):?                                {% t.phase %}

viewEntry -> "layout" name {% t.valued %} | "speed" expr {% t.valued %} | "colour" colourings {% t.colour %}
colouring -> name ("." word):?                                 {% t.colouring %}

clause ->
    ("keep" | "delete" | "per" | "require" | "forbid") pattern {% t.matching %}
  | "L" "{" left "}"                                           {% t.matching %}
  | "I" "{" names:? "}"                                        {% t.kept %}
  | "R" "{" creations:? "}"                                    {% t.creating %}
  | ("when" | "timer" | "prefer" | "weight" | "chance" | "priority") expr {% t.valued %}
  | ("dangling" | "ties") name                                 {% t.policy %}
  | ("overlap" | "each_order")                                 {% t.bare %}
  | "change" postfix "by" expr                                 {% t.change %}
  | "clone" name "as" name ("(" givens:? ")"):? exceptions     {% t.cloning %}
  | "merge" name "into" name                                   {% t.merging %}
  | effect
left -> atoms:? ("where" expr):?                               {% t.pattern %}

block -> "{" statements "}"
statement ->
    "delete" expr "cascade":?                                  {% t.deleting %}
  | "for" (expr "of" {% t.first %}):? pattern block            {% t.loop %}
  | "repeat" expr block                                        {% t.repeat %}
  | "stop"                                                     {% t.bare %}
  | %name "(" arguments:? ")"                                  {% t.building %}
  | arms ("else" block):?                                      {% t.branch %}
  | effect
arms -> arm {% t.list %} | arms ("else" arm)                   {% t.append %}
arm -> "if" expr block                                         {% t.arm %}

effect ->
    "create" creations                                         {% t.creating %}
  | "set" assignments                                          {% t.setting %}
  | "let" name "=" expr                                        {% t.binding %}
creation -> (expr "of" {% t.first %}):? atom                   {% t.creation %}
assignment -> postfix ("=" | "+=" | "-=") expr                 {% t.assignment %}

pattern -> atoms ("where" expr):?                              {% t.pattern %}
atom -> (name ":"):? name ("(" givens:? ")"):?                 {% t.atom %}
given -> word "=" expr                                         {% t.given %}
argument -> given | expr                                       {% t.positional %}

expr -> or | "if" expr "then" expr "else" expr                 {% t.conditional %}
or -> and | or "or" and                                        {% t.binary %}
and -> not | and "and" not                                     {% t.binary %}
not -> comparison | "not" not                                  {% t.unary %}
comparison -> sum | sum %comparator sum                        {% t.binary %}
sum -> product | sum ("+" | "-") product                       {% t.binary %}
product -> signed | product ("*" | "/" | "%") signed           {% t.binary %}
signed -> postfix | "-" signed {% t.unary %} | postfix "^" signed {% t.binary %}
postfix -> primary | postfix "." word                          {% t.field %}
primary ->
    %number                                                    {% t.number %}
  | %date                                                      {% t.date %}
  | %string                                                    {% t.string %}
  | ("true" | "false")                                         {% t.bool %}
  | ("time" | "elapsed")                                       {% t.bare %}
  | name                                                       {% t.reference %}
  | callee "(" arguments:? ")"                                 {% t.call %}
  | callee "(" expr "for" pattern ")"                          {% t.fold %}
  | callee "(" expr "," expr "for" pattern ")"                 {% t.foldAtLevel %}
  | counter "(" pattern ")"                                    {% t.count %}
  | "pick" "(" pattern "weight" expr ")"                       {% t.weighted %}
  | "components" "(" pattern "by" names ")"                    {% t.components %}
  | "(" expr ")"

# %name leaves out four unreserved words, so that `count(A)` is no call and `delete (a)` no builder.
counter -> "count" | "exists" | "pick"
callee -> (%name | "delete")                                   {% t.name %}
name -> callee | counter                                       {% t.name %}
word -> name | %reserved                                       {% t.name %}

clauses -> null {% t.list %} | clauses clause                  {% t.append %}
statements -> null {% t.list %} | statements statement         {% t.append %}
entries -> null {% t.list %} | entries entry                   {% t.append %}
viewEntries -> null {% t.list %} | viewEntries viewEntry       {% t.append %}
exceptions -> null {% t.list %} | exceptions ("except" pattern) {% t.append %}
axes -> axis {% t.list %} | axes "," axis                      {% t.append %}
values -> expr {% t.list %} | values "," expr                  {% t.append %}
colourings -> colouring {% t.list %} | colourings "," colouring {% t.append %}
names -> name {% t.list %} | names "," name                    {% t.append %}
parameters -> parameter {% t.list %} | parameters "," parameter {% t.append %}
fields -> field {% t.list %} | fields "," field                {% t.append %}
atoms -> atom {% t.list %} | atoms "," atom                    {% t.append %}
givens -> given {% t.list %} | givens "," given                {% t.append %}
arguments -> argument {% t.list %} | arguments "," argument    {% t.append %}
creations -> creation {% t.list %} | creations "," creation    {% t.append %}
assignments -> assignment {% t.list %} | assignments "," assignment {% t.append %}
