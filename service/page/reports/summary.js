// One contract on a page, each line with its pincite.
import { change, NO_DOCUMENT } from "../core/address.js";
import { named, withQuery } from "../core/api.js";
import { state } from "../core/state.js";
import { folderOf, lastPart } from "../core/words.js";
import { faint, gap, noDocuments, select, waitingFor, warnings } from "../parts/basics.js";
import { ourNames, OurSide } from "../parts/party.js";
import { pinciteLinks } from "../parts/quotes.js";
import { h } from "../vendor/preact.js";
import { withViewer } from "../viewer/viewer.js";
import { cellLink, exportButton, pendingWork, useReport } from "./common.js";

export function Summary() {
  const { address, live } = state;
  const contract = address.contract ?? live.documents[0]?.name;
  const query = { playbook: address.playbook ?? "commercial", party: ourNames() };
  const loaded = useReport(contract && withQuery(named("summaries", contract), query));
  const { summary, pending } = loaded.data ?? {};
  if (!contract) return h("main", { class: "single" }, noDocuments());
  const lines = summary?.sections.flatMap((each) => each.lines) ?? [];
  return withViewer(
    h("section", { class: "report", "aria-label": "Summary" },
      h("div", { class: "bar" },
        select(live.documents.map(({ name }) => [name, folderOf(name) ? `${lastPart(name)} (${folderOf(name)})` : name]), contract, (name) => change({ ...NO_DOCUMENT, contract: name }), { "aria-label": "Contract" }),
        select(live.playbooks.map(({ name, title }) => [name, title]), query.playbook, (playbook) => change({ playbook }), { "aria-label": "Playbook for the flags" }),
        h(OurSide),
        gap(),
        exportButton("Export to Word", withQuery(named("summary-files", contract), query), `${contract.replace(/\.\w+$/, "")}.summary.docx`)),
      pendingWork(pending, "Parts of this contract have not been read yet.", "Summarise it"),
      h("div", { class: "scrolling", tabIndex: 0 }, summary ? page(summary, query.playbook) : waitingFor(loaded))),
    { name: contract, others: lines.flatMap((line) => line.citations) });
}

function page({ document, amendments, title, sections, warnings: cautions }, playbook) {
  return h("article", { id: "summary" },
    h("h2", { class: "headline" }, title ?? document),
    faint(amendments.length ? `${document}, as amended by ${amendments.join(", ")}` : document),
    warnings(cautions),
    sections.map(({ heading, lines, not_found, not_run }) => [
      h("h3", {}, heading),
      h("ul", {}, lines.map((each) => line(each, document, heading.startsWith("Flags") ? playbook : "key-terms"))),
      not_found.length > 0 && faint(`Not found: ${not_found.join("; ")}.`),
      not_run.length > 0 && faint(`Not read yet: ${not_run.join("; ")}.`),
      !lines.length && !not_found.length && !not_run.length && faint("None."),
    ]));
}

function line({ item, text, citations, remark, settled }, document, playbook) {
  return h("li", {}, h("b", {}, `${item}: `), text, " ", pinciteLinks(citations, document),
    remark && h("span", { class: "tag check" }, remark), " ", !settled && cellLink("Open its cell", playbook, document, item));
}
