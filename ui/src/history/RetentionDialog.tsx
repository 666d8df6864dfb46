import { useState } from "react";
import { commands, type Retention } from "../bindings";
import { Button, Dialog, FailureNotice, Labelled, Notice, plural, Select, Stack, useAction, useQuery } from "../shared";

const DAYS = [7, 30, 90, 365, null];

export const keptFor = ({ days }: Retention) => (days === null ? "for ever" : `for ${plural(days, "day")}`);

export function RetentionDialog({ current, onClose }: { current: Retention; onClose: () => void }) {
  const [retention, setRetention] = useState(current);
  const { value: expired, pending } = useQuery(commands.countExpired, [retention]);
  const { run, busy, failure } = useAction();
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant={expired ? "danger" : "primary"}
        busy={busy || pending}
        onClick={() => run(() => commands.setHistoryRetention(retention).then(onClose))}
      >
        Save
      </Button>
    </>
  );
  return (
    <Dialog title="History retention" onClose={onClose} footer={footer}>
      <Stack gap={4}>
        <Labelled label="Keep changes" help="For every connection. A change that is no longer kept cannot be undone.">
          {(control) => (
            <Select
              {...control}
              value={String(retention.days)}
              onChange={(event) => setRetention({ days: Number(event.target.value) || null })}
            >
              {DAYS.map((days) => (
                <option key={days} value={String(days)}>
                  {keptFor({ days })}
                </option>
              ))}
            </Select>
          )}
        </Labelled>
        {!!expired && <Notice health="warning">Saving deletes {plural(expired, "older change")} from history.</Notice>}
        <FailureNotice failure={failure} />
      </Stack>
    </Dialog>
  );
}
