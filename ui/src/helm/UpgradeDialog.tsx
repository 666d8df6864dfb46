import { Eye } from "lucide-react";
import { type FormEvent, lazy, useId, useState } from "react";
import { type Chosen, dismiss } from "../actions/act";
import { type ChartChoice, commands, type ReleaseValues, type UpgradeStart } from "../bindings";
import { useFlow } from "../change";
import {
  Button,
  Contained,
  Dialog,
  EmptyState,
  FailureNotice,
  Form,
  Input,
  Labelled,
  Loading,
  Section,
  Select,
  Stack,
  useAction,
  useQuery,
  YamlView,
} from "../shared";
import styles from "./helm.module.css";
import { review } from "./release";

const ValuesEditor = lazy(() => import("./ValuesEditor"));

/** Edited values outlast a dialog that was closed by Escape. They are only ever in memory. */
const edits = new Map<string, string>();

export function UpgradeDialog({ first: release }: Chosen) {
  const { value: start, failure } = useQuery(commands.releaseUpgradeStart, [release.reference]);
  const [picked, pick] = useState<ChartChoice>();
  const [values, setValues] = useState<ReleaseValues>();
  const showing = useAction();
  const isInReview = useFlow(({ stage }) => stage !== undefined);
  const form = useId();
  // It stays mounted, so that Review can lead back to it.
  if (isInReview) return null;

  const id = JSON.stringify([release.reference, start?.revision]);
  const chart = picked ?? (start && (start.hasSubcharts ? published(start) : ({ type: "stored" } as const)));
  const finish = () => {
    edits.delete(id);
    dismiss();
  };
  const show = ({ revision }: UpgradeStart) =>
    showing.run(async () => {
      const stored = await commands.releaseValues(release.reference, revision);
      setValues({ ...stored, given: edits.get(id) ?? stored.given });
    });
  const edit = (given: string) => {
    edits.set(id, given);
    setValues((shown) => shown && { ...shown, given });
  };
  const isUnnamed = chart?.type === "published" && chart.reference.trim() === "";
  const missing = !start ? "The release has not been read yet." : isUnnamed ? "Name the chart." : undefined;
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!start || !chart || missing) return;
    const action = { type: "upgrade", from: start.revision, values: edits.get(id) ?? null, chart } as const;
    review(release, action, { onRefused: () => {}, onApplied: finish });
  };
  const footer = (
    <>
      <Button onClick={finish}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" unavailable={missing}>
        Review
      </Button>
    </>
  );
  const title = `Upgrade ${release.name}`;
  return (
    <Dialog title={title} size="large" connection={release.connection} onClose={dismiss} footer={footer}>
      <Stack>
        <FailureNotice failure={failure ?? showing.failure} />
        {!start && !failure && <Loading />}
        <Form id={form} className={styles.fields} onSubmit={submit}>
          {start && chart && <ChartFields start={start} chart={chart} onChange={pick} />}
        </Form>
        {start && !values && (
          <EmptyState
            icon={Eye}
            title="The values are hidden"
            actions={
              <Button busy={showing.busy} onClick={() => show(start)}>
                Show and edit the values
              </Button>
            }
          >
            {edits.has(id)
              ? "They may hold passwords. The upgrade takes them as you last edited them."
              : `They may hold passwords. Unless you edit them, they stay as in revision ${start.revision}.`}
          </EmptyState>
        )}
        {values && (
          <div className={styles.sides}>
            <Section title="Your values">
              <div className={styles.editor}>
                <Contained>
                  <ValuesEditor initial={values.given} onChange={edit} />
                </Contained>
              </div>
            </Section>
            <Section title="Defaults of the installed chart">
              <div className={styles.editor}>
                <Contained>
                  <YamlView label="Defaults" text={values.defaults} />
                </Contained>
              </div>
            </Section>
          </div>
        )}
      </Stack>
    </Dialog>
  );
}

const published = ({ version }: UpgradeStart): ChartChoice => ({ type: "published", reference: "", version });

interface ChartFieldsProps {
  start: UpgradeStart;
  chart: ChartChoice;
  onChange: (chart: ChartChoice) => void;
}

function ChartFields({ start, chart, onChange }: ChartFieldsProps) {
  const stored: [string, ChartChoice] = [`The installed chart, ${start.chart}-${start.version}`, { type: "stored" }];
  const sources: [string, ChartChoice][] = [
    ...(start.hasSubcharts ? [] : [stored]),
    ["A repository or a registry", published(start)],
    ...start.folderCharts.map(({ title, ...where }): [string, ChartChoice] => [title, { type: "folder", ...where }]),
  ];
  const identity = (source: ChartChoice) => (source.type === "folder" ? JSON.stringify(source) : source.type);
  const choose = (chosen: string) => onChange(sources.find(([, own]) => identity(own) === chosen)?.[1] ?? chart);
  const help = start.hasSubcharts
    ? "Helm does not store subcharts, so name the chart, or open the folder that holds it."
    : "The charts of open folders are listed too.";
  return (
    <>
      <Labelled label="Chart from" help={help}>
        {(control) => (
          <Select {...control} value={identity(chart)} onChange={(event) => choose(event.target.value)}>
            {sources.map(([title, source]) => (
              <option key={identity(source)} value={identity(source)}>
                {title}
              </option>
            ))}
          </Select>
        )}
      </Labelled>
      {chart.type === "published" && (
        <>
          <Labelled label="Chart" help={`REPOSITORY/${start.chart}, or an oci:// address.`}>
            {(control) => (
              <Input
                {...control}
                value={chart.reference}
                onChange={(event) => onChange({ ...chart, reference: event.target.value })}
              />
            )}
          </Labelled>
          <Labelled label="Version" help="Leave it empty for the newest.">
            {(control) => (
              <Input
                {...control}
                value={chart.version}
                onChange={(event) => onChange({ ...chart, version: event.target.value })}
              />
            )}
          </Labelled>
        </>
      )}
    </>
  );
}
