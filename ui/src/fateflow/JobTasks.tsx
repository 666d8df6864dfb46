import { ScrollText } from "lucide-react";
import type { JobReport, TaskId } from "../bindings";
import { Button, CellValue, SimpleTable, Status } from "../shared";
import { partyTitle, taskTitle } from "./kinds";

const COLUMNS = ["Component", "Module", "Party", "Status", "Attempt", "Duration", "Log"];

export function JobTasks({ job, onLog }: { job: JobReport; onLog: (task: TaskId) => void }) {
  const rows = job.components.flatMap(({ name, module, tasks }) =>
    tasks.map(({ id, health, status, attempt, duration, hasLog }) => [
      name,
      module,
      partyTitle(id.party),
      <Status key="status" health={health}>
        {status}
      </Status>,
      attempt,
      <CellValue key="duration" cell={duration} />,
      hasLog && (
        <Button key="log" small icon={ScrollText} aria-label={`Log of ${taskTitle(id)}`} onClick={() => onLog(id)}>
          Log
        </Button>
      ),
    ]),
  );
  return <SimpleTable label="Tasks" columns={COLUMNS} rows={rows} />;
}
