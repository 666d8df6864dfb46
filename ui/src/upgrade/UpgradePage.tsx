import { RefreshCw } from "lucide-react";
import { useId, useState } from "react";
import { commands, type UpgradeItem, type UpgradeReport } from "../bindings";
import { Notes } from "../change";
import { Message } from "../form";
import {
  Button,
  CellValue,
  Checkbox,
  Chip,
  count,
  FailedState,
  go,
  Loading,
  Notice,
  numbered,
  Page,
  type PageProps,
  Panel,
  Row,
  Select,
  SimpleTable,
  useLive,
} from "../shared";
import styles from "./upgrade.module.css";

const SHORT_LIST = 8;

export function UpgradePage({ connection, place }: PageProps) {
  const [round, setRound] = useState(0);
  const id = useId();
  const query = { target: place.params?.target ?? null, helm: place.params?.helm === "true", round };
  const { value: check, failure, pending } = useLive(commands.watchUpgradeCheck, [connection.id, query]);
  const choose = (params: Record<string, string>) =>
    go({ ...place, params: { ...place.params, ...params } }, { replace: true });
  const report = pending ? null : check?.report;
  const actions = check && (
    <Row gap={3}>
      {check.offersHelm && (
        <Checkbox checked={query.helm} onChange={(helm) => choose({ helm: `${helm}` })}>
          Read Helm releases
        </Checkbox>
      )}
      <Row>
        <label htmlFor={id}>Upgrade to</label>
        <Select
          id={id}
          className={styles.target}
          value={query.target ?? check.target}
          onChange={(event) => choose({ target: event.target.value })}
        >
          {check.targets.map((target) => (
            <option key={target}>{target}</option>
          ))}
        </Select>
      </Row>
      <Button icon={RefreshCw} busy={!report} onClick={() => setRound(round + 1)}>
        Check again
      </Button>
    </Row>
  );
  return (
    <Page title="Upgrade check" note={check?.current && `Now on Kubernetes ${check.current}`} actions={actions}>
      {failure && <FailedState failure={failure} />}
      {!failure && (report ? <Report report={report} /> : <Loading>Reading the objects…</Loading>)}
      {report && (
        <p className={styles.limits}>
          Only Kubernetes' own APIs, fields and annotations are checked. Nodes, add-ons and custom kinds are not.
          {check?.offersHelm && !query.helm && " Helm releases are kept in Secrets, so they are read only if you ask."}
        </p>
      )}
    </Page>
  );
}

function Report({ report: { health, headline, summary, notes, items } }: { report: UpgradeReport }) {
  return (
    <>
      <Notice health={health}>
        <strong>{headline}.</strong> {summary}
      </Notice>
      <Notes notes={notes} connection={undefined} />
      {items.map((item) => (
        <Item key={item.subject} item={item} />
      ))}
    </>
  );
}

function Item({ item: { health, stage, subject, advice, columns, rows, unlisted } }: { item: UpgradeItem }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? rows : rows.slice(0, SHORT_LIST);
  const cells = shown.map((row) => numbered(row).map(([key, cell]) => <CellValue key={key} cell={cell} />));
  return (
    <Panel className={styles.item}>
      <div className={styles.heading}>
        <h2>
          <Message text={subject} />
        </h2>
        <Chip health={health}>{stage}</Chip>
      </div>
      <p>
        <Message text={advice} />
      </p>
      <SimpleTable label={subject.replaceAll("`", "")} columns={columns} rows={cells} />
      {shown.length < rows.length ? (
        <div>
          <Button small onClick={() => setShowsAll(true)}>
            Show {count(rows.length - shown.length)} more
          </Button>
        </div>
      ) : (
        unlisted > 0 && <p className="muted">And {count(unlisted)} more.</p>
      )}
    </Panel>
  );
}
