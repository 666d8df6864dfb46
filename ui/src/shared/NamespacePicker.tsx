import { Command } from "cmdk";
import { Check, ChevronDown, Layers } from "lucide-react";
import { useState } from "react";
import { commands } from "../bindings";
import { Button } from "./controls/Button";
import { Input } from "./controls/Inputs";
import { Popover } from "./controls/Overlays";
import { useGrowingList } from "./growing";
import { useLive } from "./live";
import styles from "./NamespacePicker.module.css";
import { useNamespaces } from "./preferences";

const ALL = "All namespaces";

export function NamespacePicker({ connection }: { connection: string }) {
  const [picked] = useNamespaces(connection);
  const [open, setOpen] = useState(false);
  const summary = picked.length > 1 ? `${picked.length} namespaces` : (picked[0] ?? ALL);
  const trigger = (
    <Button icon={Layers} className={styles.trigger} aria-label={`Namespaces: ${summary}`}>
      <span className="truncate">{summary}</span>
      <ChevronDown />
    </Button>
  );
  return (
    <Popover label="Namespaces" trigger={trigger} open={open} onOpenChange={setOpen}>
      <Choices connection={connection} onDone={() => setOpen(false)} />
    </Popover>
  );
}

function Choices({ connection, onDone }: { connection: string; onDone: () => void }) {
  const [picked, pick] = useNamespaces(connection);
  const [search, setSearch] = useState("");
  const listed = useLive(commands.watchNamespaces, [connection]).value ?? [];
  const { length, onScroll } = useGrowingList(search);
  const choose = (name: string) => {
    pick(name === ALL ? [] : toggled(picked, name));
    if (name === ALL) onDone();
  };
  return (
    <Command label="Find a namespace" className={styles.popover} shouldFilter={false}>
      <Command.Input asChild value={search} onValueChange={setSearch}>
        <Input placeholder="Find a namespace" />
      </Command.Input>
      <Command.List label="Namespaces" className={styles.list} onScroll={onScroll}>
        {matching([...new Set([...listed, ...picked])], search)
          .slice(0, length)
          .map((name) => (
            <Command.Item
              key={name}
              value={name}
              aria-checked={name === ALL ? picked.length === 0 : picked.includes(name)}
              onSelect={() => choose(name)}
            >
              <Check />
              <span className="truncate">{name}</span>
            </Command.Item>
          ))}
      </Command.List>
    </Command>
  );
}

/** Names that start with the search come first, so that Enter takes one that is typed in full. */
function matching(names: string[], search: string) {
  const wanted = search.trim().toLowerCase();
  if (!wanted) return [ALL, ...names];
  const found = [...names, ALL].filter((name) => name.toLowerCase().includes(wanted));
  const starts = (name: string) => name.startsWith(wanted);
  return [...found.filter(starts), ...found.filter((name) => !starts(name))];
}

export const toggled = <T,>(list: T[], item: T) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
