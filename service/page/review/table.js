// A playbook's table, kept in step with the service row by row.
import { get, pages, within, withQuery } from "../core/api.js";
import { state, update } from "../core/state.js";
import { oneAtATime } from "../core/turns.js";
import { useEffect, useMemo } from "../vendor/hooks.js";

const ROWS_AT_ONCE = 25;
const MOST_PAGES = 20; // Each request groups all of the matter's documents, so a large one has larger pages.
const NAMES_AT_ONCE = 5; // They stand in the address, whose length a proxy limits.

// Cells go by their item's title, so that an edit of the playbook never puts one under another's heading.
const byTitle = (row) => ({ ...row, cells: new Map(row.cells.filter(Boolean).map((cell) => [cell.item, cell])) });

// A cell that has not changed stays the same object, by which its later states are found.
const known = (cell, row) => (JSON.stringify(row?.cells.get(cell.item)) === JSON.stringify(cell) ? row.cells.get(cell.item) : cell);
const withKnownCells = (fresh, old) => ({ ...fresh, cells: new Map([...fresh.cells].map(([item, cell]) => [item, known(cell, old)])) });

class Table {
  playbook = null;
  rows = [];
  isWhole = false;
  error = null;
  #matter = state.address.matter;
  #syncing = oneAtATime();
  #deciding = oneAtATime();
  #seen = null; // The service's changes, as of the last sync.
  #decidedMeanwhile = [];
  #unanswered = null;
  #ownSuccessors = new WeakMap();

  constructor(name, party) {
    this.name = name;
    this.party = party;
    this.url = this.#within(`reviews/${encodeURIComponent(name)}`);
  }

  #within(path) {
    return within(path, this.#matter);
  }

  row(document) {
    return this.rows.find((each) => each.document === document);
  }

  sync() {
    return this.#syncing(async () => {
      try {
        this.#decidedMeanwhile = [];
        const [seen, now] = [this.#seen, await get(this.#within(this.#seen ? `changes?since=${this.#seen.cursor}` : "changes"))];
        const touched = this.rows.filter((row) => [row.document, ...row.amendments].some((name) => now.touched.includes(name)));
        if (seen?.documents !== now.documents || seen.playbooks !== now.playbooks) await this.#loadAll();
        else while (touched.length) await this.#loadRows(touched.splice(0, NAMES_AT_ONCE));
        [this.#seen, this.error] = [now, null];
      } catch (error) {
        this.error = error;
      }
      update();
    });
  }

  async #loadAll() {
    const playbook = await get(this.#within(`playbooks/${encodeURIComponent(this.name)}`));
    const rows = [];
    const limit = Math.min(Math.max(ROWS_AT_ONCE, Math.ceil((state.live?.documents.length ?? 0) / MOST_PAGES)), 500);
    for await (const page of pages(this.url, limit, { party: this.party })) {
      rows.push(...page.map(byTitle));
      if (this.isWhole) continue; // What is there stays until all of the new table has come.
      this.playbook = playbook;
      this.#show(rows);
    }
    [this.playbook, this.isWhole] = [playbook, true];
    this.#show(rows);
  }

  async #loadRows(rows) {
    const { items } = await get(withQuery(this.url, { document: rows.map((row) => row.document), party: this.party }));
    const fresh = new Map(items.map((row) => [row.document, byTitle(row)]));
    this.#show(this.rows.map((row) => (fresh.has(row.document) ? withKnownCells(fresh.get(row.document), row) : row)));
  }

  // Rows may have been read before the latest decisions were made here.
  #show(rows) {
    this.rows = rows.map((row) => {
      const decided = this.#decidedMeanwhile.filter((cell) => cell.document === row.document);
      return decided.length ? { ...row, cells: new Map([...row.cells, ...decided.map((cell) => [cell.item, cell])]) } : row;
    });
    update();
  }

  // What a cell has become by this person's own decisions, once those have all been sent.
  settled(cell) {
    return this.#deciding(() => this.#latest(cell));
  }

  #latest(cell) {
    return this.#ownSuccessors.has(cell) ? this.#latest(this.#ownSuccessors.get(cell)) : cell;
  }

  // Null if it had been recorded by an earlier try, whose reply was lost.
  async #send(body) {
    try {
      return await get(this.#within("decisions"), { body });
    } catch (error) {
      const isRetry = this.#unanswered === JSON.stringify(body);
      if (isRetry && error.newer?.by === body.by && error.newer.verdict === body.verdict) return null;
      if (!error.code) this.#unanswered = JSON.stringify(body);
      throw error;
    }
  }

  // `cell` is as the reviewer saw it. The service refuses the decision if a colleague has changed it since.
  decide({ document, item, cell: seenCell }, ruling) {
    return this.#deciding(async () => {
      const cell = this.#latest(seenCell);
      const seen = cell ? { status: cell.status, answer: cell.answer, quotes: cell.citations.map((each) => each.quote) } : null;
      const body = { playbook: this.name, document, item: item.title, seen, over: cell?.decision?.id ?? null, ...ruling };
      const reply = await this.#send(body);
      if (!reply) return this.sync();
      const decided = known(reply, this.row(document));
      if (cell && cell !== decided) this.#ownSuccessors.set(cell, decided);
      // The reply is an error after an undo on a cell that was never worked out, and its flag knows nothing of our side.
      if (decided.status === "error" || this.party.length) return this.sync();
      this.#decidedMeanwhile.push(decided);
      return this.#show(this.rows);
    });
  }
}

export function useTable(name, party) {
  const table = useMemo(() => new Table(name, party), [name, party.join(";")]);
  const { documents, playbooks, cursor } = state.live.changes;
  useEffect(() => void table.sync(), [table, documents, playbooks, cursor, state.reconnections]);
  return table;
}
