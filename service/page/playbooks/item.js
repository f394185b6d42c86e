// The form for one item. It keeps whatever else the item has.
import { field, option, quietButton, select } from "../parts/basics.js";
import { h } from "../vendor/preact.js";

const TYPES = [
  ["clause", "A clause, there or not"], ["yes/no", "Yes or no"], ["choice", "One of some choices"], ["date", "A date"],
  ["duration", "A length of time"], ["money", "A sum of money"], ["party", "A party"], ["text", "Text"],
];
const BOUNDED = { date: "31 March 2027", duration: "30 days", money: "USD 50,000" };
const SEVERITIES = [["high", "High"], ["medium", "Medium"], ["low", "Low"]];
const SIDES = [["", "Either side's"], ["us", "Only ours"], ["them", "Only theirs"]];

export const blankItem = () => ({ title: "", question: "", type: "clause", choices: [], rule: {}, examples: {}, counter_examples: [] });

const filled = (texts = []) => texts.map((text) => text.trim()).filter(Boolean);
const hasLists = ({ type }) => type !== "clause";

// The answers that examples are listed under.
function labelsOf({ type, choices }) {
  if (type === "choice") return filled(choices);
  return type === "yes/no" ? ["yes", "no"] : ["yes"];
}

// While they are being typed, an item's fields are lines of "name: question".
const fieldLines = (item) => item.typedFields ?? Object.entries(item.fields ?? {}).map(([name, question]) => `${name}: ${question}`);

function fieldFrom(text) {
  const found = /^([^:]+):(.+)$/.exec(text);
  if (!found) throw new Error(`the term "${text}" needs a name and a question, as in "notice: How much notice is due?"`);
  return [found[1].trim(), found[2].trim()];
}

// As the service takes it: without blank lines, or what was typed for another type.
export function cleaned({ typedFields, ...item }) {
  const { rule, type } = item;
  const bound = (text) => (type in BOUNDED && text?.trim()) || null;
  const list = (texts) => (hasLists(item) ? filled(texts) : []);
  const examples = labelsOf(item).map((label) => [label, filled(item.examples[label])]).filter(([, texts]) => texts.length);
  return {
    ...item,
    choices: type === "choice" ? filled(item.choices) : [],
    like: labelsOf(item).length > 1 ? null : item.like,
    fields: typedFields ? Object.fromEntries(filled(typedFields).map(fieldFrom)) : item.fields,
    fallback: item.fallback?.trim() || null,
    comment: item.comment?.trim() || null,
    rule: {
      ...rule,
      at_least: bound(rule.at_least),
      at_most: bound(rule.at_most),
      one_of: list(rule.one_of),
      none_of: list(rule.none_of),
      only_if: ((rule.forbidden || rule.required) && rule.only_if) || null,
      says: rule.says?.trim() || null,
    },
    examples: Object.fromEntries(examples),
    counter_examples: filled(item.counter_examples),
  };
}

const line = (label, value, set, more) => field(label, h("input", { value: value ?? "", onInput: (event) => set(event.target.value), ...more }));

function lines(label, values = [], set) {
  const onInput = (event) => set(event.target.value.split("\n"));
  return field(`${label}, one on each line`, h("textarea", { value: values.join("\n"), rows: Math.min(values.length + 1, 8), onInput }));
}

export function ItemForm({ item, onChange, onMove, onRemove }) {
  const set = (name) => (value) => onChange({ ...item, [name]: value });
  const labels = labelsOf(item);
  const examples = (label) => lines(labels.length > 1 ? `Example clauses that mean “${label}”` : "Example clauses", item.examples[label],
    (texts) => set("examples")({ ...item.examples, [label]: texts }));
  return h("div", { class: "item" },
    h("div", { class: "sides" }, line("Title", item.title, set("title")), field("Type of answer", select(TYPES, item.type, set("type")))),
    line("Question", item.question, set("question")),
    item.type === "choice" && lines("Choices", item.choices, set("choices")),
    lines("Terms that its cell gives, as “notice: How much notice is due?”", fieldLines(item), set("typedFields")),
    ruleForm(item, set("rule")),
    h("fieldset", {}, h("legend", {}, "In a mark-up: the other side reads these"),
      field("Fallback wording to propose", h("textarea", { value: item.fallback ?? "", rows: 3, onInput: (event) => set("fallback")(event.target.value) })),
      line("Comment to send with it", item.comment, set("comment"))),
    labels.map(examples),
    lines("Clauses that look alike but are not it", item.counter_examples, set("counter_examples")),
    h("div", { class: "actions" }, quietButton("Move up", () => onMove(-1)), quietButton("Move down", () => onMove(1)), quietButton("Remove this item", onRemove)));
}

function ruleForm(item, setRule) {
  const { rule, type } = item;
  const set = (name) => (value) => setRule({ ...rule, [name]: value });
  const tick = (label, name) => option(label, { checked: Boolean(rule[name]), onChange: (event) => set(name)(event.target.checked) });
  const bound = (label, name) => line(label, rule[name], set(name), { placeholder: BOUNDED[type] });
  return h("fieldset", {}, h("legend", {}, "Rule: a cell that breaks it is flagged"),
    h("div", { class: "actions" }, tick("Required", "required"), tick("Forbidden", "forbidden")),
    h("div", { class: "sides" },
      field("How serious a breach is", select(SEVERITIES, rule.severity ?? "medium", set("severity"))),
      (rule.forbidden || rule.required) && field("Whose clause counts, by the term “who”", select(SIDES, rule.only_if ?? "", set("only_if")))),
    (rule.forbidden || rule.only_if) && line("The flag's words, with {who} for the party", rule.says, set("says"), { placeholder: "Exclusivity binds {who}" }),
    type in BOUNDED && h("div", { class: "sides" }, bound("At least", "at_least"), bound("At most", "at_most")),
    hasLists(item) && h("div", { class: "sides" }, lines("Allowed answers", rule.one_of, set("one_of")), lines("Barred answers", rule.none_of, set("none_of"))));
}
