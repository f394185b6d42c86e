// For each contract, the end of its present term and the last day to give notice.
import { change, link } from "../core/address.js";
import { within, withQuery } from "../core/api.js";
import { state } from "../core/state.js";
import { count } from "../core/words.js";
import { empty, faint, gap, noDocuments, waitingFor, warnings } from "../parts/basics.js";
import { card } from "../parts/quotes.js";
import { h } from "../vendor/preact.js";
import { withViewer } from "../viewer/viewer.js";
import { cellLink, exportButton, pendingWork, useReport } from "./common.js";

const ENDINGS = { renews: "Renews itself after", expires: "Ends on", ended: "Ended on" };
const SOON = 60; // Days.

const spelled = (day) => new Date(day).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
const daysBetween = (first, last) => Math.round((new Date(last) - new Date(first)) / 86_400_000);

export function Calendar() {
  const query = { as_of: state.address.as_of };
  const loaded = useReport(withQuery(within("calendar"), query));
  const { calendar, pending } = loaded.data ?? {};
  const file = (label, format) => exportButton(label, withQuery(within("calendar/export"), { ...query, format }), `calendar.${format}`);
  const chooseDay = ({ target }) => target.validity.valid && change({ as_of: target.value }, { replace: true });
  let content = waitingFor(loaded);
  if (calendar?.deadlines.length) content = h("ul", { id: "deadlines" }, calendar.deadlines.map((each) => deadline(each, calendar.as_of)));
  else if (calendar) content = state.live.documents.length ? empty("There are no contracts in this matter.") : noDocuments();
  return withViewer(
    h("section", { class: "report", "aria-label": "Calendar" },
      h("div", { class: "bar" },
        h("label", {}, "As of ", h("input", { type: "date", min: "1900-01-01", max: "2999-12-31", defaultValue: query.as_of ?? calendar?.as_of, onChange: chooseDay })),
        gap(),
        file("Export to a calendar", "ics"), file("Excel", "xlsx"), file("CSV", "csv")),
      pendingWork(pending, "Some contracts' terms have not been read yet.", "Work out the dates"),
      h("div", { class: "scrolling", tabIndex: 0 }, content)),
    { others: calendar?.deadlines.flatMap((each) => each.citations) });
}

function notice(label, day, asOf) {
  const days = daysBetween(asOf, day);
  const distance = days < 0 ? "has passed" : (days && `in ${count(days, "day")}`) || "today";
  return h("p", {}, `${label} `, h("b", {}, spelled(day)), " ", h("span", { class: days >= 0 && days <= SOON ? "tag breach" : "quiet" }, `(${distance})`));
}

function deadline({ document, amendments, title, parties, state: standing, ends, notice_by, next_notice_by, reason, working, doubts, citations, item }, asOf) {
  const toCell = (label) => cellLink(label, "commercial", document, item ?? "Expiration Date");
  return h("li", { key: document },
    h("h2", {}, h("a", { href: link({ screen: "summary", contract: document }) }, title ?? document)),
    faint([[document, ...amendments].join(" + "), ...parties].join(" · ")),
    notice_by && notice("Last day for notice:", notice_by, asOf),
    next_notice_by && notice("For the term after that:", next_notice_by, asOf),
    ends ? h("p", {}, `${ENDINGS[standing]} `, h("b", {}, spelled(ends))) : h("p", {}, h("span", { class: "tag check" }, "No dates"), " ", reason, " ", toCell("Open its cell")),
    warnings(doubts),
    (working.length > 0 || citations.length > 0) && h("details", {},
      h("summary", {}, "The working and its clauses"),
      h("ol", {}, working.map((step) => h("li", {}, step))),
      citations.map(card),
      toCell("Open its cells in the review")));
}
