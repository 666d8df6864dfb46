import { ChevronDown, Eye, EyeOff, Group, LayoutGrid, Pin, PinOff, X } from "lucide-react";
import { type SyntheticEvent, useId, useState } from "react";
import { type Arrangement, commands } from "../bindings";
import {
  ACROSS,
  attempt,
  Button,
  count,
  Dialog,
  FailureNotice,
  Form,
  LinkButton,
  Menu,
  plural,
  useAction,
  useTickedConnections,
} from "../shared";
import { GroupField } from "./GroupField";

/** What can be done with the ticked connections. */
export function TickedActions() {
  const { ticked, tick } = useTickedConnections();
  const [isGrouping, setGrouping] = useState(false);
  if (ticked.length === 0) return null;

  const ids = ticked.map(({ id }) => id);
  // Arranging unticks them, so that the next few can be ticked at once.
  const arrange = (how: Arrangement) => commands.arrangeConnections(ids, how).then(() => tick(ticked, false));
  const pinned = !ticked.every(({ settings }) => settings.pinned);
  const hidden = !ticked.every(({ settings }) => settings.hidden);
  const items = [
    { label: "Group…", icon: Group, run: () => setGrouping(true) },
    { label: pinned ? "Pin" : "Unpin", icon: pinned ? Pin : PinOff, run: () => attempt(() => arrange({ pinned })) },
    { label: hidden ? "Hide" : "Show", icon: hidden ? EyeOff : Eye, run: () => attempt(() => arrange({ hidden })) },
    { label: "Clear selection", icon: X, run: () => tick(ticked, false) },
  ];
  return (
    <>
      <Menu items={items}>
        <Button>
          {count(ticked.length)} selected <ChevronDown />
        </Button>
      </Menu>
      <LinkButton icon={LayoutGrid} to={{ connection: ACROSS }}>
        View together
      </LinkButton>
      {isGrouping && (
        <GroupDialog
          title={`Group ${plural(ticked.length, "connection")}`}
          onSave={(group) => arrange({ group })}
          onClose={() => setGrouping(false)}
        />
      )}
    </>
  );
}

interface GroupDialogProps {
  title: string;
  onSave: (group: string) => Promise<unknown>;
  onClose: () => void;
}

function GroupDialog({ title, onSave, onClose }: GroupDialogProps) {
  const [group, setGroup] = useState("");
  const { run, failure } = useAction();
  const form = useId();
  const save = (event: SyntheticEvent) => {
    event.preventDefault();
    run(() => onSave(group).then(onClose));
  };
  const footer = (
    <Button variant="primary" type="submit" form={form}>
      Save
    </Button>
  );
  return (
    <Dialog title={title} onClose={onClose} footer={footer}>
      <Form id={form} onSubmit={save}>
        <GroupField value={group} onChange={setGroup} />
      </Form>
      <FailureNotice failure={failure} />
    </Dialog>
  );
}
