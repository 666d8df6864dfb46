import { ArrowLeftRight } from "lucide-react";
import { useState } from "react";
import { commands, type ReachQuestion } from "../bindings";
import { Combobox } from "../form";
import { Button, Form, IconButton, Input, Labelled, Panel, useLive } from "../shared";
import { AnswerView } from "./AnswerView";
import styles from "./reach.module.css";

interface Props {
  connection: string;
  /** Where a name alone is looked up. */
  namespace: string;
  suggestions: string[];
}

/** Asks whether one end reaches another, and follows the answer. */
export function Question({ connection, namespace, suggestions }: Props) {
  const [typed, setTyped] = useState({ from: "", to: "", port: "" });
  const [asked, setAsked] = useState<ReachQuestion>();
  const answer = useLive(commands.watchReachAnswer, asked ? [connection, asked] : null);
  const options = suggestions.map((value) => ({ value, label: value, detail: "", chosen: false }));
  const isComplete = typed.from.trim() !== "" && typed.to.trim() !== "";

  const swap = () => {
    const swapped = { ...typed, from: typed.to, to: typed.from };
    setTyped(swapped);
    if (asked && isComplete) setAsked({ ...swapped, namespace });
  };
  const end = (side: "from" | "to", label: string) => (
    <Labelled label={label}>
      {(control) => (
        <Combobox
          {...control}
          placeholder="A pod, workload or address"
          options={options}
          value={typed[side]}
          onChange={(text) => setTyped({ ...typed, [side]: text })}
        />
      )}
    </Labelled>
  );
  return (
    <Panel title="Can it connect?">
      <Form
        className={styles.question}
        onSubmit={(event) => {
          event.preventDefault();
          if (isComplete) setAsked({ ...typed, namespace });
        }}
      >
        {end("from", "From")}
        <IconButton label="Swap the ends" icon={ArrowLeftRight} onClick={swap} />
        {end("to", "To")}
        <Labelled label="Port">
          {(control) => (
            <Input
              {...control}
              placeholder="Any, or 53/UDP"
              value={typed.port}
              onChange={(event) => setTyped({ ...typed, port: event.target.value })}
            />
          )}
        </Labelled>
        <Button type="submit" unavailable={isComplete ? undefined : "Name both ends first."}>
          Ask
        </Button>
      </Form>
      {asked && <AnswerView answer={answer} />}
    </Panel>
  );
}
