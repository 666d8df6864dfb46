import { Check, ChevronDown, ChevronRight } from "lucide-react";
import { Fragment, useState } from "react";
import type { AbilityRow, AbilityScope } from "../bindings";
import { CellValue, Chip, numbered } from "../shared";
import styles from "./access.module.css";
import { RoleOf } from "./parts";

/** Resources against verbs. A row opens to show the bindings and rules behind it. */
export function AbilityTable({ label, scope, verbs }: { label: string; scope: AbilityScope; verbs: string[] }) {
  return (
    <div className={styles.matrix}>
      <table aria-label={label}>
        <thead>
          <tr>
            <th scope="col">Resource</th>
            {verbs.map((verb) => (
              <th key={verb} scope="col" className={styles.verb}>
                {verb.replace("deletecollection", "delete collection")}
              </th>
            ))}
            <th scope="col" className={styles.grantedBy}>
              Granted by
            </th>
          </tr>
        </thead>
        <tbody>
          {scope.rows.map((row) => (
            <Resource key={row.resource} row={row} scope={scope} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Resource({ row, scope }: { row: AbilityRow; scope: AbilityScope }) {
  const [isOpen, setOpen] = useState(false);
  const grants = row.grants.flatMap((position) => scope.grants[position] ?? []);
  const bindings = new Map(grants.map(({ binding }) => [JSON.stringify(binding), binding]));
  const [first] = bindings.values();
  return (
    <>
      <tr>
        <th scope="row">
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? <ChevronDown /> : <ChevronRight />}
            {row.resource}
          </button>
          {row.otherVerbs.map((verb) => (
            <Fragment key={verb}>
              {" "}
              <Chip>{verb}</Chip>
            </Fragment>
          ))}
        </th>
        {numbered(row.allowed).map(([key, allowed]) => (
          <td key={key} className={styles.verb} data-allowed={allowed}>
            {allowed && <Check />}
            <span className="visually-hidden">{allowed ? "yes" : "no grant found"}</span>
          </td>
        ))}
        <td className={styles.grantedBy}>
          {first && <CellValue cell={first} />}
          {bindings.size > 1 && <span className="muted"> and {bindings.size - 1} more</span>}
        </td>
      </tr>
      {isOpen && (
        <tr className={styles.reasons}>
          <td colSpan={row.allowed.length + 2}>
            <ul>
              {numbered(grants).map(([key, grant]) => (
                <li key={key}>
                  <CellValue cell={grant.binding} /> gives <CellValue cell={grant.who} /> the <RoleOf grant={grant} />
                  <div className={styles.rule}>{grant.rule}</div>
                </li>
              ))}
            </ul>
          </td>
        </tr>
      )}
    </>
  );
}
