import { ArrowDown, ArrowUp, ChevronRight, Plus, Trash2, X } from "lucide-react";
import { memo, useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Choice, FieldView } from "../bindings";
import { asFailure, attempt, Button, clipped, IconButton, LONG_TEXT } from "../shared";
import { Combobox } from "./Combobox";
import { FieldNotes } from "./FieldNotes";
import { Field, Fields } from "./Fields";
import { focusWithin } from "./focus";
import styles from "./form.module.css";
import { Frame } from "./Groups";
import { findingsIn, useHost, valuesIn } from "./host";
import type { FieldProps } from "./InputField";
import { Pager, usePages } from "./Pages";
import { useAct } from "./useField";

/** A list of more cards than this opens with them closed. */
const MOST_OPEN = 3;

/** A list or a map, with the buttons that add to it, reorder it and remove from it. */
export function Collection({ field, name }: FieldProps) {
  const host = useHost();
  const { press, latest } = useAct(field);
  const frame = useRef<HTMLFieldSetElement>(null);
  const items = useRef<HTMLDivElement>(null);
  const [atFirst] = useState(field.children.length);
  const pages = usePages(field.children, items);
  const add = async () => {
    await press({ type: "add" });
    flushSync(() => now.current.pages.turnTo(latest.current.children.length - 1));
    const { control } = focusWithin(items.current?.lastElementChild);
    if (control instanceof HTMLInputElement) control.select();
  };
  const keepFocus = () =>
    [...(frame.current?.querySelectorAll<HTMLElement>("[data-adds]") ?? [])].find(ownedBy(frame.current))?.focus();
  const adder = !field.readOnly && (
    <Button small icon={Plus} data-adds={field.path} className={styles.adder} onClick={add}>
      Add {field.noun}
    </Button>
  );
  // An item's identity moves with it, and with that its focus and whether its card is open.
  const [order, setOrder] = useState<number[]>([]);
  const identities = Array.from({ length: Math.max(order.length, field.children.length) }, (_, at) => order[at] ?? at);
  /** Swaps an item with the one before it. The page goes along to the position `follow`. */
  const raise = (index: number, follow: number) =>
    attempt(async () => {
      await host.act(() => latest.current.children[index]?.id ?? "", { type: "raise" });
      setOrder(identities.toSpliced(index - 1, 2, ...identities.slice(index - 1, index + 1).reverse()));
      if (!pages.shown.includes(follow)) pages.turnTo(follow);
    });
  const now = useRef({ pages, raise, keepFocus });
  now.current = { pages, raise, keepFocus };
  const list = useMemo<List>(
    () => ({
      move: (from, to) => now.current.raise(Math.max(from, to), to),
      onRemoved: () => now.current.keepFocus(),
    }),
    [],
  );
  useEffect(() => {
    if (order.length > 0) document.activeElement?.scrollIntoView({ block: "nearest" });
  }, [order]);
  const ordered = field.widget !== "map" && field.children.length > 1;
  const Item = { list: Card, map: Entry }[field.widget as string] ?? Line;
  return (
    <Frame ref={frame} field={field} name={name} action={adder}>
      {pages.isPaged && <Pager field={field} pages={pages} />}
      {pages.shown.length > 0 && (
        <div ref={items} className={styles.items}>
          {pages.shown.map((index) => {
            const item = field.children[index] as FieldView;
            return (
              <Item
                key={identities[index]}
                item={item}
                name={`${field.noun} ${field.widget === "map" ? item.label : index + 1}`}
                keys={field.options}
                closed={atFirst > MOST_OPEN && index < atFirst}
                index={index}
                last={ordered && field.children.length - 1}
                list={list}
              />
            );
          })}
        </div>
      )}
    </Frame>
  );
}

const ownedBy = (frame: Element | null) => (button: Element) => button.closest("fieldset") === frame;

/** What an item asks of its list. It stays the same object, so that an item is drawn again only when it changes. */
interface List {
  move: (from: number, to: number) => void;
  onRemoved: () => void;
}

interface ItemProps {
  item: FieldView;
  /** `port 2`, `label app`. */
  name: string;
  keys: Choice[];
  closed: boolean;
  index: number;
  /** The last position, where the items have an order. */
  last: number | false;
  list: List;
}

function Controls({ item, name, index, last, list, icon = X }: ItemProps & { icon?: typeof X }) {
  const { press } = useAct(item);
  const remove = () => press({ type: "remove" }).then(list.onRemoved);
  const moves = {
    up: index > 0 && (() => list.move(index, index - 1)),
    down: index !== last && (() => list.move(index, index + 1)),
  };
  const mover = (way: "up" | "down") =>
    last !== false && (
      <IconButton
        small
        icon={way === "up" ? ArrowUp : ArrowDown}
        label={`Move ${name} ${way}`}
        aria-disabled={!moves[way] || undefined}
        onClick={moves[way] || undefined}
      />
    );
  return (
    item.removable && (
      <div className={styles.itemControls}>
        {mover("up")}
        {mover("down")}
        <IconButton icon={icon} label={`Remove ${name}`} onClick={remove} />
      </div>
    )
  );
}

function Body({ item, name }: ItemProps) {
  if (item.widget !== "group") return <Field field={item} name={name} />;
  return (
    <fieldset className={styles.frame} data-field={item.id} aria-label={name}>
      <Fields of={item} />
      <FieldNotes findings={item.findings} note={item.note} />
    </fieldset>
  );
}

const Line = memo(function Line(props: ItemProps) {
  return (
    <div className={styles.line} data-labelled={props.item.widget === "group" || undefined}>
      <Body {...props} />
      <Controls {...props} />
    </div>
  );
});

const Card = memo(function Card(props: ItemProps) {
  const { item, name } = props;
  const [closed, setClosed] = useState(props.closed);
  if (closed && findingsIn(item).length > 0) setClosed(false);
  const summary = valuesIn(item).filter((value) => value && value !== item.label);
  return (
    <div className={styles.card}>
      <div className={styles.cardHeading}>
        <button type="button" aria-expanded={!closed} onClick={() => setClosed(!closed)}>
          <ChevronRight />
          <strong className="truncate">{item.label || name.replace(/^./, (first) => first.toUpperCase())}</strong>
          {closed && <span className="muted truncate">{clipped(summary.slice(0, 3).join(" · "))}</span>}
        </button>
        <Controls {...props} icon={Trash2} />
      </div>
      {!closed && <Body {...props} />}
    </div>
  );
});

/** A key is changed when the user leaves it, since on the way it may equal another. */
const Entry = memo(function Entry(props: ItemProps) {
  const { item, name, keys } = props;
  const { act } = useAct(item);
  const [typed, setTyped] = useState<{ key: string; problem?: string }>();
  const commit = (key: string) => {
    const sent = { key };
    setTyped(sent);
    const settle = (refused?: typeof typed) => setTyped((now) => (now === sent ? refused : now));
    act({ type: "rename", key }).then(
      () => settle(),
      // Drawn at once, since Review may be about to look for it.
      (thrown) => flushSync(() => settle({ key, problem: asFailure(thrown).message })),
    );
  };
  const stacked = !["text", "multiline", "password", "quantity", "choice", "toggle"].includes(item.widget);
  return (
    <div
      className={styles.entry}
      data-stacked={stacked || item.value.length > LONG_TEXT || item.value.includes("\n") || undefined}
    >
      <div className={styles.field}>
        <Combobox
          aria-label={`Key of ${name}`}
          aria-invalid={typed?.problem !== undefined}
          data-unsent={typed && true}
          value={typed?.key ?? item.label}
          options={keys}
          readOnly={!item.removable}
          onChange={(key) => setTyped({ key })}
          onPick={commit}
          onBlur={() => typed && commit(typed.key)}
          onKeyDown={({ key }) => {
            if (key === "Enter" && typed) commit(typed.key);
            if (key === "Escape") setTyped(undefined);
          }}
        />
        <FieldNotes findings={[]} problem={typed?.problem} />
      </div>
      <Body {...props} />
      <Controls {...props} />
    </div>
  );
});
