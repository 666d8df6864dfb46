import { commands } from "../bindings";
import { can, href, Notice, type ObjectContext, Section, SimpleTable, Status, useLive } from "../shared";
import { FLOW_JOB, jobPlace } from "./kinds";

/** In the detail pane of a job: how each of its components is doing. */
export function JobPanel({ connection, reference }: ObjectContext) {
  const isJob = reference.kind === FLOW_JOB && can(connection, "live");
  const { value: view, pending } = useLive(commands.watchFlowJob, isJob ? [reference, false] : null);
  if (!isJob || pending || !view?.job) return null;
  const rows = view.job.components.map(({ name, module, health, status }) => [
    <a key="name" href={href(jobPlace(reference, name))}>
      {name}
    </a>,
    module,
    <Status key="status" health={health}>
      {status}
    </Status>,
  ]);
  return (
    <Section title="Components">
      {view.failure && <Notice health="warning">This is as it was last seen. {view.failure.message}</Notice>}
      <SimpleTable label="Components" columns={["Name", "Module", "Status"]} rows={rows} />
    </Section>
  );
}
