import { useState } from "react";
import { commands, type Debugger } from "../bindings";
import { openTerminal } from "../dock";
import { FailureNotice, Input, Labelled, Loading, Select, useQuery } from "../shared";
import { ActionDialog } from "./ActionDialog";
import type { Chosen } from "./act";

export function DebugDialog(chosen: Chosen) {
  const { value: choices, failure } = useQuery(commands.debugChoices, [chosen.first.reference]);
  const [entered, setEntered] = useState<Partial<Debugger>>({});
  const wanted = choices && { ...choices.debugger, ...entered };
  return (
    <ActionDialog
      {...chosen}
      title={`Debug ${chosen.first.name}`}
      action={wanted?.image.trim() ? { type: "debug", debugger: wanted } : "Enter an image."}
      onApplied={() => openTerminal(chosen.first, wanted?.name)}
    >
      <p className="muted">Adds an ephemeral container to the running pod, and opens a terminal in it.</p>
      <FailureNotice failure={failure} />
      {!choices && !failure && <Loading />}
      {wanted && (
        <>
          <Labelled label="Image" help="It needs sh and sleep.">
            {(control) => (
              <Input
                {...control}
                value={wanted.image}
                onChange={(event) => setEntered({ ...entered, image: event.target.value })}
              />
            )}
          </Labelled>
          <Labelled label="Target container" help="You see its processes, and its files under /proc/1/root.">
            {(control) => (
              <Select
                {...control}
                value={wanted.target}
                onChange={(event) => setEntered({ ...entered, target: event.target.value })}
              >
                {choices.targets.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </Select>
            )}
          </Labelled>
        </>
      )}
    </ActionDialog>
  );
}
