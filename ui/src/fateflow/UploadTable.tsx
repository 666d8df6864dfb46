import { Upload } from "lucide-react";
import { type FormEvent, useId, useState } from "react";
import { type ConnectionView, commands, type TableChoices, type TablePreview } from "../bindings";
import { openReview } from "../change";
import {
  attempt,
  Button,
  can,
  Dialog,
  FailureNotice,
  Form,
  Input,
  type KindContext,
  Labelled,
  lockReason,
  Select,
  SimpleTable,
  Stack,
  useAction,
} from "../shared";
import styles from "./fateflow.module.css";
import { FLOW_TABLE } from "./kinds";

/** Tables can have thousands of columns. */
const SHOWN_COLUMNS = 12;

export function UploadTable({ connection, kind }: KindContext) {
  const [preview, setPreview] = useState<TablePreview | null>(null);
  if (kind.info.id !== FLOW_TABLE || !can(connection, "live")) return null;
  const choose = async () => setPreview(await commands.chooseTableFile(connection.id));
  return (
    <>
      <span className="muted truncate">Only those that a job has uploaded or read</span>
      <Button variant="primary" icon={Upload} unavailable={lockReason(connection)} onClick={() => attempt(choose)}>
        Upload table…
      </Button>
      {preview && <UploadDialog {...{ connection, preview }} onClose={() => setPreview(null)} />}
    </>
  );
}

interface Props {
  connection: ConnectionView;
  preview: TablePreview;
  onClose: () => void;
}

function UploadDialog({ connection, preview, onClose }: Props) {
  const [choices, setChoices] = useState(preview.suggested);
  const { run, busy, failure } = useAction();
  const form = useId();
  const bound = (key: keyof TableChoices) => ({
    value: choices[key],
    onChange: ({ target }: { target: { value: string } }) => setChoices({ ...choices, [key]: target.value }),
  });
  // A refusal shows here, where the choices can still be changed.
  const review = async () => {
    const proposed = await commands.proposeTableUpload(connection.id, choices);
    onClose();
    openReview(async () => proposed);
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!busy) run(review);
  };
  const columns = preview.columns.map((name) => (
    <option key={name} value={name}>
      {name}
    </option>
  ));
  const footer = (
    <Button variant="primary" type="submit" form={form} busy={busy}>
      Review
    </Button>
  );
  return (
    <Dialog size="medium" title={`Upload ${preview.fileName}`} {...{ connection, footer, onClose }}>
      <Form id={form} onSubmit={submit}>
        <Stack>
          <div className={styles.choices}>
            <Labelled label="Namespace">
              {(control) => <Input {...control} {...bound("namespace")} required />}
            </Labelled>
            <Labelled label="Name">{(control) => <Input {...control} {...bound("name")} required />}</Labelled>
            <Labelled label="Id column" help="Parties match their rows on it.">
              {(control) => (
                <Select {...control} {...bound("idColumn")}>
                  {columns}
                </Select>
              )}
            </Labelled>
            {preview.takesLabel && (
              <Labelled label="Label column" help="What is to be predicted. Usually only the guest has it.">
                {(control) => (
                  <Select {...control} {...bound("label")}>
                    <option value="">None</option>
                    {columns}
                  </Select>
                )}
              </Labelled>
            )}
          </div>
          <SimpleTable
            label="First rows"
            columns={preview.columns.slice(0, SHOWN_COLUMNS)}
            rows={preview.firstRows.map((row) => row.slice(0, SHOWN_COLUMNS))}
          />
          {preview.columns.length > SHOWN_COLUMNS && (
            <p className="muted">
              The first {SHOWN_COLUMNS} of {preview.columns.length} columns.
            </p>
          )}
          <FailureNotice failure={failure} />
        </Stack>
      </Form>
    </Dialog>
  );
}
