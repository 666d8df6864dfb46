import { type FormEvent, useId, useState } from "react";
import { type AddedColumn, type ColumnSource, commands } from "../bindings";
import { Button, Dialog, FailureNotice, Form, Input, Labelled, Segmented, Stack, useAction, useQuery } from "../shared";
import styles from "./table.module.css";

const SOURCES = [
  { value: "label", label: "Label" },
  { value: "field", label: "Field" },
] as const;

const WORDS = {
  label: { label: "Label key", example: "app.kubernetes.io/version", help: undefined },
  field: {
    label: "Field path",
    example: ".spec.containers[*].image",
    help: "A JSONPath, as in kubectl's custom columns. Secret values stay hidden.",
  },
};

interface Props {
  connection: string;
  kind: string;
  onAdd: (column: AddedColumn) => void;
  onClose: () => void;
}

export function AddColumnDialog({ connection, kind, onAdd, onClose }: Props) {
  const form = useId();
  const [source, setSource] = useState<ColumnSource>("label");
  const [text, setText] = useState("");
  const [title, setTitle] = useState("");
  const { run, busy, failure } = useAction();
  const inUse = useQuery(commands.labelKeys, source === "label" ? [connection, kind, text] : null).value ?? [];
  const { label, example, help } = WORDS[source];
  const missing = text.trim() ? undefined : `Enter the ${label.toLowerCase()}.`;
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (missing) return;
    run(async () => {
      onAdd(await commands.newColumn(source, text, title));
      onClose();
    });
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" busy={busy} unavailable={missing}>
        Add
      </Button>
    </>
  );
  return (
    <Dialog title="Add a column" onClose={onClose} footer={footer}>
      <Form id={form} onSubmit={submit}>
        <Stack>
          <div>
            <Segmented label="What the column shows" options={SOURCES} value={source} onChange={setSource} />
          </div>
          <Labelled label={label} help={help}>
            {(control) => (
              <Input
                {...control}
                placeholder={example}
                value={text}
                onChange={(event) => setText(event.target.value)}
              />
            )}
          </Labelled>
          {source === "label" && inUse.length > 0 && (
            <fieldset className={styles.suggestions} aria-label="Labels in use">
              {inUse.map((key) => (
                <Button key={key} small onClick={() => setText(key)}>
                  <span className="truncate">{key}</span>
                </Button>
              ))}
            </fieldset>
          )}
          <Labelled label="Heading (optional)">
            {(control) => <Input {...control} value={title} onChange={(event) => setTitle(event.target.value)} />}
          </Labelled>
          <FailureNotice failure={failure} />
        </Stack>
      </Form>
    </Dialog>
  );
}
