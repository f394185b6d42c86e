// Correcting what a document is: its title, parties, date and status, and which paper it changes.
import { named, send } from "../core/api.js";
import { refresh } from "../core/live.js";
import { state } from "../core/state.js";
import { faint, field, option } from "../parts/basics.js";
import { dialog } from "../parts/dialog.js";
import { h } from "../vendor/preact.js";

export const STATUSES = { signed: "Signed", draft: "Draft", superseded: "Superseded" };

function choice(name, options, chosen) {
  return h("select", { name }, options.map(([value, label]) => h("option", { value, defaultSelected: value === chosen }, label)));
}

// `contract` is the one that it is listed under. Only what the person changes is sent, and the rest stays as it was read.
export function correctDetails(record, contract) {
  const others = state.live.documents.filter((each) => each !== record).map(({ name }) => [name, name]);
  const before = {
    title: record.title ?? "", parties: record.parties.join("\n"), date: record.date ?? "", status: record.status ?? "", amends: record.amends ?? contract ?? "",
  };
  const line = (name, more) => h("input", { name, defaultValue: before[name], required: Boolean(before[name]), maxLength: 2000, autocomplete: "off", ...more });
  const form = [
    field("Title", line("title")),
    field("Parties, one on each line", h("textarea", { name: "parties", defaultValue: before.parties, required: Boolean(before.parties), rows: 3 })),
    h("div", { class: "sides" },
      field("Date", line("date", { placeholder: "31 March 2027" })),
      field("Status", choice("status", [...(record.status ? [] : [["", "Not known"]]), ...Object.entries(STATUSES)], before.status))),
    field("It is a later paper to", choice("amends", [["", "No other document"], ...others], before.amends)),
    faint("A draft or a superseded version stays out of findings and the calendar."),
    option("Drop earlier corrections", { name: "reset" }),
  ];
  return dialog(record.name, form, "Save", async ({ reset, ...typed }) => {
    const body = Object.fromEntries(Object.entries(typed).filter(([name, value]) => value.replaceAll("\r", "") !== before[name]));
    body.parties &&= body.parties.split("\n").map((name) => name.trim()).filter(Boolean);
    if (!reset && !Object.values(body).some((value) => value !== undefined)) return;
    await send(named("documents", record.name), { method: "PATCH", body: { ...body, reset: Boolean(reset) } });
    await refresh();
  });
}
