import { Copy, RefreshCw } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { commands, type JobParty, type JobReport, type LogSource, type Reference, type TaskReport } from "../bindings";
import { Button, Checkbox, copyText, FailureNotice, Loading, plural, Row, Select, useQuery } from "../shared";
import styles from "./fateflow.module.css";
import { partyTitle, taskTitle } from "./kinds";

/** A component, perhaps at one party. With null, the scheduler. */
export type LogChoice = { component: string; party?: JobParty } | null;

const FOLLOW_EVERY = 3000;

/** The task whose log stands for a choice: above all one that failed, then one that runs. Undefined for the scheduler. */
export function firstTask({ components }: JobReport, choice: LogChoice | undefined) {
  if (choice === null) return undefined;
  const tasks = components
    .filter(({ name }) => !choice || name === choice.component)
    .flatMap(({ tasks }) => tasks)
    .filter(({ id }) => !choice?.party || partyTitle(id.party) === partyTitle(choice.party));
  const logged = tasks.filter(({ hasLog }) => hasLog);
  const marked = (wanted: string) => logged.find(({ health }) => health === wanted);
  return logged.find(({ error }) => error) ?? marked("failing") ?? marked("working") ?? logged[0] ?? tasks[0];
}

interface Props {
  reference: Reference;
  job: JobReport;
  task: TaskReport | undefined;
  onChoose: (choice: LogChoice) => void;
}

export function JobLog({ reference, job, task, onChoose }: Props) {
  const [errorsOnly, setErrorsOnly] = useState(false);
  const tasks = job.components.flatMap(({ tasks }) => tasks);
  const title = task ? taskTitle(task.id) : "";
  const controls = (
    <>
      <Select
        aria-label="Log of"
        value={title}
        onChange={({ target }) => onChoose(tasks.find(({ id }) => taskTitle(id) === target.value)?.id ?? null)}
      >
        <option value="">The scheduler</option>
        {tasks.map(({ id }) => (
          <option key={taskTitle(id)}>{taskTitle(id)}</option>
        ))}
      </Select>
      <Checkbox checked={errorsOnly} onChange={setErrorsOnly}>
        Errors only
      </Checkbox>
    </>
  );
  const source = { task: task?.id ?? null, errorsOnly };
  return (
    <>
      <Row>{controls}</Row>
      {task?.error && (
        <details className={styles.report}>
          <summary>What it reported on failing</summary>
          <pre>{task.error}</pre>
        </details>
      )}
      {task && !task.hasLog ? (
        <p className="muted">This task has not started, or runs at another party's FATE-Flow.</p>
      ) : (
        <Lines
          key={JSON.stringify(source)}
          {...{ reference, source }}
          stage={task?.status ?? job.status}
          grows={task ? task.health === "working" : job.isActive}
        />
      )}
    </>
  );
}

interface LinesProps {
  reference: Reference;
  source: LogSource;
  /** The log is read again when this changes, for its last lines. */
  stage: string;
  grows: boolean;
}

function Lines({ reference, source, stage, grows }: LinesProps) {
  const [round, setRound] = useState(0);
  const read = (_round: number, _stage: string) => commands.flowJobLog(reference, source);
  const { value: log, failure, pending } = useQuery(read, [round, stage]);
  useEffect(() => {
    if (!grows || pending) return;
    const timer = setTimeout(() => setRound(round + 1), FOLLOW_EVERY);
    return () => clearTimeout(timer);
  }, [grows, pending, round]);

  const frame = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (log && isAtEnd.current) frame.current?.scrollTo({ top: frame.current.scrollHeight });
  }, [log]);
  return (
    <>
      <FailureNotice failure={failure} />
      {!log && !failure && <Loading />}
      {log?.text === "" && <p className="muted">This log is empty.</p>}
      {log?.text && (
        <pre
          ref={frame}
          className={styles.log}
          role="log"
          aria-label="Latest lines"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
          tabIndex={0}
          onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
            isAtEnd.current = scrollHeight - scrollTop - clientHeight < 20;
          }}
        >
          {log.text}
        </pre>
      )}
      <Row>
        <Button small icon={RefreshCw} onClick={() => setRound(round + 1)}>
          Refresh
        </Button>
        {log?.text && (
          <Button small icon={Copy} onClick={() => copyText(log.text)}>
            Copy
          </Button>
        )}
        {log && log.earlierLines > 0 && (
          <span className="muted">{plural(log.earlierLines, "earlier line")} not shown</span>
        )}
      </Row>
    </>
  );
}
