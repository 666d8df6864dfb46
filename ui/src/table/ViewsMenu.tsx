import { Bookmark } from "lucide-react";
import { type FormEvent, useState } from "react";
import { Button, Form, IconButton, Input, Popover } from "../shared";
import { RemoveButton } from "./RemoveButton";
import styles from "./table.module.css";
import { openView, useSavedViews, type ViewSettings } from "./views";

export function ViewsMenu({ connection, current }: { connection: string; current: ViewSettings }) {
  const { views, save, remove } = useSavedViews(current.kind);
  const [open, setOpen] = useState(false);
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!name) return;
    save({ ...current, name });
    setTyped("");
  };
  return (
    <Popover
      label="Saved views"
      className={styles.menu}
      open={open}
      onOpenChange={setOpen}
      trigger={<IconButton icon={Bookmark} label="Saved views" />}
    >
      {views.length > 0 && (
        <ul>
          {views.map((view) => (
            <li key={view.name}>
              <button
                type="button"
                className="truncate"
                onClick={() => {
                  setOpen(false);
                  openView(connection, view);
                }}
              >
                {view.name}
              </button>
              <RemoveButton label={`Delete the view ${view.name}`} onRemove={() => remove(view.name)} />
            </li>
          ))}
        </ul>
      )}
      <Form onSubmit={submit}>
        <Input
          aria-label="Name of the view"
          placeholder="Name this view"
          maxLength={80}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" aria-disabled={!name}>
          {views.some((view) => view.name === name) ? "Replace" : "Save"}
        </Button>
      </Form>
      <small className="muted">A view keeps the search, namespaces, status filter, sorting and columns.</small>
    </Popover>
  );
}
