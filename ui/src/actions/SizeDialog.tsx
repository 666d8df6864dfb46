import { useState } from "react";
import { commands, type Size, type SizedContainer } from "../bindings";
import { Button, FailureNotice, Input, Loading, Section, SimpleTable, useLive } from "../shared";
import { ActionDialog } from "./ActionDialog";
import type { Chosen } from "./act";
import styles from "./actions.module.css";

const AMOUNTS = [
  ["cpuRequest", "CPU request"],
  ["cpuLimit", "CPU limit"],
  ["memoryRequest", "Memory request"],
  ["memoryLimit", "Memory limit"],
] as const;

export function SizeDialog(chosen: Chosen) {
  const { reference, name, actions } = chosen.first;
  const { value, failure } = useLive(commands.watchSizes, [reference]);
  const [entered, setEntered] = useState(new Map<string, Size>());
  const sizes = value?.containers.flatMap(({ name, asked }) => {
    const size = entered.get(name);
    return size && AMOUNTS.some(([amount]) => size[amount] !== asked[amount]) ? [{ container: name, size }] : [];
  });
  return (
    <ActionDialog
      {...chosen}
      title={actions.includes("resize") ? `Resize ${name}` : `Requests and limits of ${name}`}
      size="medium"
      action={sizes?.length ? { type: "setResources", sizes } : "Change an amount."}
    >
      <FailureNotice failure={failure} />
      {!value && !failure && <Loading />}
      {value?.containers.map((container) => (
        <Container
          key={container.name}
          container={container}
          size={entered.get(container.name) ?? container.asked}
          onChange={(size) => setEntered(new Map(entered).set(container.name, size))}
        />
      ))}
      <p className="muted">{value?.observation}</p>
    </ActionDialog>
  );
}

interface ContainerProps {
  container: SizedContainer;
  size: Size;
  onChange: (size: Size) => void;
}

function Container({ container: { name, asked, actual, highest, suggested }, size, onChange }: ContainerProps) {
  const columns = { Asked: asked, Actual: actual, "Highest usage": highest, Suggested: suggested };
  const known = Object.entries(columns).flatMap(([title, amounts]) => (amounts ? [{ title, amounts }] : []));
  const rows = AMOUNTS.map(([amount, label]) => [
    label,
    ...known.map(({ amounts }) => amounts[amount] || "–"),
    <Input
      key={amount}
      aria-label={`${label} of ${name}`}
      className={styles.count}
      placeholder="None"
      value={size[amount]}
      onChange={(event) => onChange({ ...size, [amount]: event.target.value })}
    />,
  ]);
  const take = suggested && (
    <Button small onClick={() => onChange(suggested)}>
      Use the suggestion
    </Button>
  );
  return (
    <Section title={`Container ${name}`} actions={take} className={styles.sizes}>
      <SimpleTable
        label={`Resources of ${name}`}
        columns={["Resource", ...known.map(({ title }) => title), "New"]}
        rows={rows}
      />
    </Section>
  );
}
