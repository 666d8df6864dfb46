import { ScrollText } from "lucide-react";
import { type CopyAccess, commands, type MemberCopy } from "../bindings";
import { openLogs } from "../dock";
import {
  Button,
  CellValue,
  ConnectionBadge,
  FailureNotice,
  href,
  type NamedObject,
  Notice,
  numbered,
  type ObjectContext,
  ObjectLink,
  Row,
  Section,
  tablePlace,
  useConnection,
  useLive,
  useNamespaces,
} from "../shared";
import { hostsFleet } from "./kinds";
import styles from "./members.module.css";

/** A federated object's copy in each member, with the way to it where the member is a connection too. */
export function MembersPanel(object: ObjectContext) {
  const asked = hostsFleet(object.connection);
  const { value, failure, pending } = useLive(commands.watchFleetCopies, asked ? [object.reference] : null);
  if (!asked || pending) return null;
  if (!value || (!value.note && value.members.length === 0)) return <FailureNotice failure={failure} />;
  return (
    <Section title="Members">
      {value.note && <p className="muted">{value.note}</p>}
      <ul className={styles.copies}>
        {value.members.map((copy) => (
          <Copy key={copy.cluster} copy={copy} object={object} />
        ))}
      </ul>
    </Section>
  );
}

function Copy({
  copy: { cluster, link, status, ready, cause, access },
  object,
}: {
  copy: MemberCopy;
  object: NamedObject;
}) {
  return (
    <li>
      <div className={styles.heading}>
        <ObjectLink className="truncate" link={link}>
          {cluster}
        </ObjectLink>
        {ready && <span className="muted">{ready} ready</span>}
        <CellValue cell={status} />
      </div>
      {cause && <p>{cause}</p>}
      {access.state === "reached" && <Access cluster={cluster} access={access} object={object} />}
      {access.state === "searching" && <p className="muted">Looking for its connection…</p>}
      {access.state === "unreached" && <p className="muted">Its copy cannot be opened: {access.why}.</p>}
    </li>
  );
}

interface AccessProps {
  cluster: string;
  access: Extract<CopyAccess, { state: "reached" }>;
  object: NamedObject;
}

function Access({ cluster, access: { reference, pods, causes }, object: { name, namespace } }: AccessProps) {
  const connection = useConnection(reference.connection);
  const [, pickNamespaces] = useNamespaces(reference.connection);
  return (
    <>
      {causes.map(({ health, title, text, links }) => (
        <Notice key={title} health={health}>
          <p>
            <strong>{title}.</strong> {text}
          </p>
          <Row>
            {numbered(links).map(([key, link]) => (
              <CellValue key={key} cell={link} connection={reference.connection} />
            ))}
          </Row>
        </Notice>
      ))}
      <Row gap={3}>
        {connection && <ConnectionBadge connection={connection} />}
        <a
          aria-label={`Open the copy in ${cluster}`}
          href={href({
            ...tablePlace(reference.connection, reference.kind),
            object: { kind: reference.kind, key: reference.key },
          })}
        >
          Open the copy
        </a>
        {pods && (
          <>
            <a
              aria-label={`Pods in ${cluster}`}
              href={href(tablePlace(reference.connection, "Pod", { search: pods }))}
              onClick={() => pickNamespaces([namespace])}
            >
              Pods
            </a>
            <Button
              small
              variant="ghost"
              icon={ScrollText}
              aria-label={`Logs in ${cluster}`}
              onClick={() => openLogs({ reference, name, namespace })}
            >
              Logs
            </Button>
          </>
        )}
      </Row>
    </>
  );
}
