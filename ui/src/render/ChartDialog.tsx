import { type SyntheticEvent, useId } from "react";
import { type ChartOptions, commands, type PackageView } from "../bindings";
import {
  Button,
  Checkbox,
  Chip,
  Dialog,
  Form,
  go,
  Input,
  Labelled,
  Loading,
  Stack,
  toggled,
  useAction,
  usePreference,
  useQuery,
} from "../shared";
import { RenderFailure } from "./RenderFailure";
import styles from "./render.module.css";

const NOTHING_CHOSEN: ChartOptions = { release: "", namespace: "", values: [] };

export function ChartDialog({ folder, view, onClose }: { folder: string; view: PackageView; onClose: () => void }) {
  const { value: offered, failure: unread } = useQuery(commands.chartChoices, [folder, view.package]);
  const [chosen, setChosen] = usePreference(`chart/${folder}/${view.package.folder}`, NOTHING_CHOSEN);
  const { run, busy, failure } = useAction();
  const form = useId();
  const values = chosen.values.filter((file) => offered?.values.includes(file));
  const render = (event: SyntheticEvent) => {
    event.preventDefault();
    if (!offered || busy) return;
    run(async () => go({ connection: await commands.renderPackage(folder, view.package, { ...chosen, values }) }));
  };
  const field = (label: string, key: "release" | "namespace") => (
    <Labelled label={label}>
      {(control) => (
        <Input
          {...control}
          placeholder={offered?.[key]}
          value={chosen[key]}
          onChange={(event) => setChosen({ ...chosen, [key]: event.target.value })}
        />
      )}
    </Labelled>
  );
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" type="submit" form={form} busy={busy}>
        Render
      </Button>
    </>
  );
  return (
    <Dialog title={`Render ${view.title}`} onClose={onClose} footer={footer}>
      <Form id={form} onSubmit={render}>
        <Stack gap={4}>
          {field("Release name", "release")}
          {field("Namespace", "namespace")}
          <fieldset className={styles.values}>
            <legend>Values files</legend>
            {!offered && !unread && <Loading />}
            {offered?.values.map((file) => (
              <Checkbox
                key={file}
                checked={values.includes(file)}
                onChange={() => setChosen({ ...chosen, values: toggled(values, file) })}
              >
                <code>{file}</code>
                {values.length > 1 && values.includes(file) && <Chip>{values.indexOf(file) + 1}</Chip>}
              </Checkbox>
            ))}
            <p className="muted">
              {offered?.values.length
                ? "They are laid over the chart's own values in the order in which you tick them."
                : "The chart's own values are used. The folder has no other values file."}
            </p>
          </fieldset>
          <RenderFailure failure={failure ?? unread} />
        </Stack>
      </Form>
    </Dialog>
  );
}
