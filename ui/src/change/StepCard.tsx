import { ChevronDown, ChevronRight, type LucideIcon, Pencil, Plus, Trash2, Zap } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ChangedConnection, Reference, StepVerb } from "../bindings";
import { Button, ObjectLink } from "../shared";
import { ConnectionName } from "./ConnectionName";
import styles from "./change.module.css";

const ICONS: Record<StepVerb, LucideIcon> = { create: Plus, update: Pencil, delete: Trash2, action: Zap };

interface Props {
  step: { verb: StepVerb; title: string; namespace: string; file: string | null; reference?: Reference | null };
  connection: ChangedConnection | undefined;
  status: ReactNode;
  /** Mounted only while it is unfolded. */
  difference?: ReactNode;
  unfolded?: boolean;
  children: ReactNode;
}

/** One step, as Review, progress and history all draw it. */
export function StepCard({
  step: { verb, title, namespace, file, reference },
  connection,
  status,
  difference,
  unfolded = false,
  children,
}: Props) {
  const [open, setOpen] = useState(unfolded);
  const Icon = ICONS[verb];
  return (
    <article className={styles.step} aria-label={title}>
      <header>
        <span className={styles.verb} data-verb={verb}>
          <Icon />
        </span>
        <h3 className="truncate">
          {reference ? (
            <ObjectLink link={reference} connection={reference.connection}>
              {title}
            </ObjectLink>
          ) : (
            title
          )}
        </h3>
        {namespace && <span className="muted truncate">in {namespace}</span>}
        {file && (
          <code className="truncate" title={file}>
            {file}
          </code>
        )}
        {connection && <ConnectionName {...connection} />}
        <span className={styles.end}>{status}</span>
        {difference && (
          <Button small icon={open ? ChevronDown : ChevronRight} aria-expanded={open} onClick={() => setOpen(!open)}>
            Difference
          </Button>
        )}
      </header>
      <div className={styles.notes}>{children}</div>
      {open && difference && <div className={styles.difference}>{difference}</div>}
    </article>
  );
}
