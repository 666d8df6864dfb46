import { Command } from "cmdk";
import { Check, ChevronDown, Layers } from "lucide-react";
import { useState } from "react";
import { commands } from "../bindings";
import { Button } from "./controls/Button";
import { Input } from "./controls/Inputs";
import { Popover } from "./controls/Overlays";
import { useLive } from "./live";
import styles from "./NamespacePicker.module.css";
import { useNamespaces } from "./preferences";

export function NamespacePicker({ connection }: { connection: string }) {
  const [picked, pick] = useNamespaces(connection);
  const [open, setOpen] = useState(false);
  const listed = useLive(commands.watchNamespaces, open ? [connection] : null).value ?? [];
  const summary = picked.length > 1 ? `${picked.length} namespaces` : (picked[0] ?? "All namespaces");
  const option = (name: string, checked: boolean, choose: () => void) => (
    <Command.Item key={name} value={name} aria-checked={checked} onSelect={choose}>
      <Check />
      <span className="truncate">{name}</span>
    </Command.Item>
  );
  const trigger = (
    <Button icon={Layers} className={styles.trigger} aria-label={`Namespaces: ${summary}`}>
      <span className="truncate">{summary}</span>
      <ChevronDown />
    </Button>
  );
  return (
    <Popover label="Namespaces" trigger={trigger} open={open} onOpenChange={setOpen}>
      <Command label="Find a namespace" className={styles.popover}>
        <Command.Input asChild>
          <Input placeholder="Find a namespace" />
        </Command.Input>
        <Command.List label="Namespaces" className={styles.list}>
          {option("All namespaces", picked.length === 0, () => {
            pick([]);
            setOpen(false);
          })}
          {[...new Set([...listed, ...picked])].map((name) =>
            option(name, picked.includes(name), () => pick(toggled(picked, name))),
          )}
        </Command.List>
      </Command>
    </Popover>
  );
}

export const toggled = <T,>(list: T[], item: T) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
