import type { JobParty, Reference, TaskId } from "../bindings";
import type { Place } from "../shared";

export const FLOW_JOB = "fateflow/Job";
export const FLOW_TABLE = "fateflow/Table";
export const JOB_PAGE = "flow-job";

/** A job's page; with `component`, open at that one's log. */
export const jobPlace = ({ connection, key }: Reference, component?: string): Place => ({
  connection,
  page: JOB_PAGE,
  subject: key,
  params: component ? { component } : undefined,
});

export const partyTitle = ({ role, id }: JobParty) => `${role} ${id}`;
export const taskTitle = ({ component, party }: TaskId) => `${component} at ${partyTitle(party)}`;
