import { Check, X } from "lucide-react";
import type { StoragePreview } from "../bindings";
import { Message } from "../form";
import { Notice, SimpleTable, Status } from "../shared";
import { Notes } from "./parts";
import styles from "./placement.module.css";

export function StoragePlacement({ preview, named }: { preview: StoragePreview; named: boolean }) {
  const { name, headline, health, nodes, zones, notes } = preview;
  return (
    <div className={styles.preview}>
      <Notice health={health}>
        {named && `${name}: `}
        <strong>
          <Message text={headline} />
        </strong>
      </Notice>
      {health !== "neutral" && (
        <ul className={styles.verdicts} aria-label="Hosts of the storage nodes">
          {nodes.map(({ name, host, zone, reasons }) => (
            <li key={name} data-health={host ? "healthy" : "failing"}>
              <div className={styles.line}>
                {host ? <Check /> : <X />}
                <span className="truncate">{host ?? "No host"}</span>
                <span className="muted">{host && zone}</span>
              </div>
              {[name, ...reasons].map((text) => (
                <p key={text} className={styles.reason}>
                  {text}
                </p>
              ))}
            </li>
          ))}
        </ul>
      )}
      {zones.length > 0 && (
        <SimpleTable
          label="What losing a zone would leave"
          columns={["Zone", "Nodes", "Losing it leaves"]}
          rows={zones.map(({ zone, nodes, health, left }) => [
            zone,
            nodes,
            <Status key="left" health={health}>
              {left}
            </Status>,
          ])}
        />
      )}
      <Notes notes={notes} />
    </div>
  );
}
