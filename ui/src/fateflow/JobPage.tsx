import { ArrowLeft } from "lucide-react";
import { lazy, useState } from "react";
import { type ConnectionView, commands, type FlowJobView, type JobReport, type Reference } from "../bindings";
import {
  Button,
  CellValue,
  Contained,
  FailedState,
  LinkButton,
  Loading,
  Notice,
  Page,
  type PageProps,
  Panel,
  Segmented,
  Status,
  servedKind,
  tablePlace,
  useLive,
  useObjectActions,
} from "../shared";
import graphStyles from "../shared/chart/graph.module.css";
import styles from "./fateflow.module.css";
import { firstTask, JobLog, type LogChoice } from "./JobLog";
import { JobMetrics } from "./JobMetrics";
import { JobTasks } from "./JobTasks";
import { FLOW_JOB, JOB_PAGE } from "./kinds";

const JobGraph = lazy(() => import("./JobGraph"));

const PARTS = [
  { value: "metrics", label: "Metrics" },
  { value: "tasks", label: "Tasks" },
  { value: "log", label: "Log" },
] as const;
type Part = (typeof PARTS)[number]["value"];

export function JobPage({ connection, place }: PageProps) {
  const reference = { connection: connection.id, kind: FLOW_JOB, key: place.subject ?? "" };
  const answer = useLive(commands.watchFlowJob, [reference, true]);
  // The previous job must never stand under the next one's actions.
  const view = answer.pending ? undefined : answer.value;
  const [job, failure] = [view?.job, view?.failure ?? answer.failure];
  const actions = (
    <>
      <LinkButton to={tablePlace(connection.id, FLOW_JOB)} icon={ArrowLeft}>
        All jobs
      </LinkButton>
      {job && <JobActions {...{ connection, reference, job }} />}
    </>
  );
  return (
    <Page title={`Job ${reference.key}`} actions={actions}>
      {!job && (failure ? <FailedState failure={failure} /> : <Loading />)}
      {job && failure && <Notice health="warning">This is as it was last seen. {failure.message}</Notice>}
      {view && job && (
        <JobParts key={reference.key} {...{ reference, view, job }} component={place.params?.component} />
      )}
    </Page>
  );
}

function JobActions(props: { connection: ConnectionView; reference: Reference; job: JobReport }) {
  const { connection, reference, job } = props;
  const kind = servedKind(connection, FLOW_JOB);
  const object = {
    connection,
    reference,
    name: reference.key,
    namespace: "",
    status: job.status,
    actions: job.actions,
  };
  return useObjectActions(kind ? [{ ...object, kind }] : [])
    .filter(({ id }) => id !== JOB_PAGE)
    .map(({ id, label, icon, unavailable, run }) => (
      <Button key={id} icon={icon} unavailable={unavailable} onClick={run}>
        {label}
      </Button>
    ));
}

interface PartsProps {
  reference: Reference;
  view: FlowJobView;
  job: JobReport;
  /** The one whose log is shown first. */
  component: string | undefined;
}

function JobParts({ reference, view, job, component }: PartsProps) {
  const [part, setPart] = useState<Part>(component || job.cause ? "log" : "metrics");
  const [chosen, setChosen] = useState<LogChoice | undefined>(component ? { component } : undefined);
  const showLog = (choice: LogChoice) => {
    setChosen(choice);
    setPart("log");
  };
  const task = firstTask(job, chosen);
  return (
    <>
      <Panel>
        <dl className={styles.facts} aria-label="Summary">
          <div>
            <dt>Status</dt>
            <dd>
              <Status health={job.health}>{job.status}</Status>
            </dd>
          </div>
          {job.facts.map(({ label, value }) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>
                <CellValue cell={value} />
              </dd>
            </div>
          ))}
        </dl>
        {job.cause && <Notice health="failing">{job.cause}</Notice>}
        <div className={graphStyles.frame}>
          <Contained>
            <JobGraph
              job={job}
              selected={part === "log" ? task?.id.component : undefined}
              onSelect={(component) => showLog({ component })}
            />
          </Contained>
        </div>
      </Panel>
      <Panel>
        <div>
          <Segmented label="Show" value={part} onChange={setPart} options={PARTS} />
        </div>
        {part === "metrics" && <JobMetrics view={view} isActive={job.isActive} />}
        {part === "tasks" && <JobTasks job={job} onLog={showLog} />}
        {part === "log" && <JobLog {...{ reference, job, task }} onChoose={setChosen} />}
      </Panel>
    </>
  );
}
