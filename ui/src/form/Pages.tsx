import { ChevronLeft, ChevronRight } from "lucide-react";
import { type RefObject, use, useState } from "react";
import type { FieldView } from "../bindings";
import { count, IconButton, plural, SearchInput } from "../shared";
import styles from "./form.module.css";
import { findingsIn, healthOf, SoughtContext, valuesIn } from "./host";

const PAGE = 20;

const holds = (field: FieldView, id: string): boolean =>
  field.id === id || field.children.some((child) => holds(child, id));

const matches = (item: FieldView, search: string) =>
  [item.label, ...valuesIn(item)].some((text) => text.toLowerCase().includes(search.toLowerCase()));

/**
 * Which items of a list or map to draw: a page of those that match the search. Items are named by their position, and
 * `drawn` is the element that holds them.
 */
export function usePages(items: FieldView[], drawn: RefObject<HTMLElement | null>) {
  const all = items.map((_, index) => index);
  // Matches are fixed as the search is typed, so that an item does not vanish while it is edited.
  const [state, setState] = useState({ search: "", found: all, page: 0, kept: [] as number[], of: items.length });
  const find = (search: string) => all.filter((index) => items[index] && matches(items[index], search));
  if (state.of !== items.length) setState({ ...state, found: find(state.search), of: items.length });
  const { search, kept } = state;
  const isPaged = items.length > PAGE;
  const found = isPaged && search ? state.found : all;
  const page = Math.max(0, Math.min(state.page, Math.ceil(found.length / PAGE) - 1));
  const onPage = found.slice(page * PAGE, (page + 1) * PAGE);
  const shown = all.filter((index) => onPage.includes(index) || kept.includes(index));

  /** An item stays while it holds text that the draft has not taken, which would otherwise be lost. */
  const turn = (next: Partial<typeof state>) => {
    const unsent = shown.filter((_, at) => drawn.current?.children[at]?.querySelector("[data-unsent]"));
    setState((now) => ({ ...now, ...next, kept: unsent }));
  };
  const turnTo = (index: number) => turn({ search: "", page: Math.floor(index / PAGE) });
  const sought = use(SoughtContext);
  const holder = sought === undefined ? -1 : items.findIndex((item) => holds(item, sought));
  if (holder >= 0 && !shown.includes(holder)) turnTo(holder);

  return {
    isPaged,
    search,
    found,
    page,
    shown,
    turnTo,
    onPage: (page: number) => turn({ page }),
    onSearch: (search: string) => turn({ search, found: find(search), page: 0 }),
  };
}

export function Pager({ field, pages }: { field: FieldView; pages: ReturnType<typeof usePages> }) {
  const { search, found, page, shown, onPage, onSearch } = pages;
  const last = Math.min(found.length, (page + 1) * PAGE);
  const elsewhere = field.children.flatMap((item, index) => (shown.includes(index) ? [] : findingsIn(item)));
  const step = (label: string, icon: typeof ChevronLeft, to: number | false) => (
    <IconButton
      small
      icon={icon}
      label={`${label} ${field.noun} page`}
      aria-disabled={to === false || undefined}
      onClick={to === false ? undefined : () => onPage(to)}
    />
  );
  return (
    <div className={styles.pager} data-own-undo>
      <SearchInput
        aria-label={`Find ${field.noun}`}
        placeholder={`Find ${field.noun}`}
        value={search}
        onChange={(event) => onSearch(event.target.value)}
      />
      {elsewhere.length > 0 && (
        <span data-health={healthOf(elsewhere)}>{plural(elsewhere.length, "finding")} not in sight</span>
      )}
      <span className="muted" role="status">
        {found.length === 0 ? "No match" : `${count(page * PAGE + 1)}–${count(last)} of ${count(found.length)}`}
      </span>
      {step("Previous", ChevronLeft, page > 0 && page - 1)}
      {step("Next", ChevronRight, last < found.length && page + 1)}
    </div>
  );
}
