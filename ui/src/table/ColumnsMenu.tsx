import { ArrowDown, ArrowUp, Columns3, Plus } from "lucide-react";
import { useState } from "react";
import { Button, Checkbox, IconButton, Popover, Row } from "../shared";
import type { ColumnLayout } from "./columns";
import { RemoveButton } from "./RemoveButton";
import styles from "./table.module.css";

/** Shows, hides and orders columns. With `onAdd`, it also offers to add one. */
export function ColumnsMenu({ layout, onAdd }: { layout: ColumnLayout; onAdd?: () => void }) {
  const [open, setOpen] = useState(false);
  const columns = layout.all.slice(1);
  return (
    <Popover
      label="Columns"
      className={styles.menu}
      open={open}
      onOpenChange={setOpen}
      trigger={<IconButton icon={Columns3} label="Columns" />}
    >
      <ul>
        {columns.map(({ id, title, shown, added }, position) => {
          const move = (step: number, way: string) => ({
            "aria-label": `Move ${title} ${way}`,
            "aria-disabled": !columns[position + step],
            onClick: () => layout.move(id, columns[position + step]?.id),
          });
          return (
            <li key={id}>
              <Checkbox checked={shown} onChange={() => layout.toggle(id)}>
                <span className="truncate" title={added?.text}>
                  {title}
                </span>
              </Checkbox>
              {added && <RemoveButton label={`Remove ${title}`} onRemove={() => layout.remove(id)} />}
              <Button small variant="ghost" icon={ArrowUp} {...move(-1, "up")} />
              <Button small variant="ghost" icon={ArrowDown} {...move(1, "down")} />
            </li>
          );
        })}
      </ul>
      <Row>
        {onAdd && (
          <Button
            small
            icon={Plus}
            onClick={() => {
              setOpen(false);
              onAdd();
            }}
          >
            Add a column
          </Button>
        )}
        <Button small variant="ghost" onClick={layout.reset}>
          Reset layout
        </Button>
      </Row>
      <small className="muted">
        Drag a heading to move its column, or its edge to resize it. On a heading, Shift+← and Shift+→ resize too.
      </small>
    </Popover>
  );
}
