import { useState } from "react";
import { Input, Labelled, Segmented } from "../shared";
import { ActionDialog } from "./ActionDialog";
import type { Chosen } from "./act";

const MODES = [
  { value: "set", label: "Set" },
  { value: "remove", label: "Remove" },
] as const;

export function LabelDialog(chosen: Chosen) {
  const { objects, first } = chosen;
  const [mode, setMode] = useState<"set" | "remove">("set");
  const [key, setKey] = useState("");
  const [value, setValue] = useState("");
  const action = { type: "label", key: key.trim(), value: mode === "set" ? value.trim() : null } as const;
  const subject = objects.length === 1 ? first.name : `${objects.length} ${first.kind.title.toLowerCase()}`;
  return (
    <ActionDialog {...chosen} title={`Label ${subject}`} action={action.key ? action : "Enter the label's key."}>
      <div>
        <Segmented label="What to do with the label" options={MODES} value={mode} onChange={setMode} />
      </div>
      <Labelled label="Key">
        {(control) => <Input {...control} value={key} onChange={(event) => setKey(event.target.value)} />}
      </Labelled>
      {mode === "set" && (
        <Labelled label="Value">
          {(control) => <Input {...control} value={value} onChange={(event) => setValue(event.target.value)} />}
        </Labelled>
      )}
    </ActionDialog>
  );
}
