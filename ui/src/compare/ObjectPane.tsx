import { FileInput, Trash2, Upload } from "lucide-react";
import { type ComparedObject, type ComparisonId, type ConnectionView, commands } from "../bindings";
import { Difference, Notes, openReview } from "../change";
import { Button, FailureNotice, Loading, lockReason, ObjectLink, useConnection, useQuery } from "../shared";
import { CopyButtons } from "./CopyButtons";
import styles from "./compare.module.css";
import type { Drifts } from "./drifts";

interface Props {
  comparison: ComparisonId;
  between: boolean;
  drifts: Drifts;
  object: ComparedObject;
  source: ConnectionView;
  target: string;
}

/** One object's difference, and the two ways to remove it. */
export function ObjectPane({ comparison, between, drifts, object, source, target }: Props) {
  const { id, drift, kindName, name, namespace, file } = object;
  const { value, failure, pending } = useQuery(commands.comparedDetail, [comparison, id]);
  const detail = value?.id === id ? value : undefined;
  const cluster = useConnection(target);
  const { icon: Icon, health, word, means } = drifts[drift];
  // Two namespaces of one connection cannot be told apart by its name.
  const side = (name: string | undefined, key: string) => (source.id === target ? key : name);
  const prunes = drift === "onlyThere";
  return (
    <section className={styles.object} aria-label="Compared object">
      <header>
        <span className={styles.sign} data-health={health}>
          <Icon />
        </span>
        <div>
          <span className="muted truncate">{[kindName, namespace].filter(Boolean).join(" in ")}</span>
          <h2>{name}</h2>
        </div>
        {between && <CopyButtons comparison={comparison} objects={[object]} source={source} target={cluster} />}
        {!between && object.canTake && (
          <Button
            small
            icon={FileInput}
            unavailable={lockReason(source)}
            onClick={() => openReview(() => commands.proposeTake(comparison, [id]))}
          >
            {prunes ? "Add to the files…" : "Take the cluster's…"}
          </Button>
        )}
        {!between && object.canApply && (
          <Button
            small
            icon={prunes ? Trash2 : Upload}
            unavailable={cluster && lockReason(cluster)}
            onClick={() => openReview(() => commands.proposeCompared(comparison, [id], false))}
          >
            {prunes ? "Prune…" : "Apply…"}
          </Button>
        )}
      </header>
      <div className={styles.body}>
        <p>
          <strong>{word}.</strong> {means}
        </p>
        {!pending && <FailureNotice failure={failure} />}
        {!detail && pending && <Loading />}
        {detail && (
          <>
            <Notes notes={detail.notes} connection={target} />
            <div className={styles.difference}>
              <div className={styles.sides}>
                {detail.inTarget && (
                  <ObjectLink link={detail.inTarget} connection={target}>
                    {detail.diff.before && detail.diff.after && <span data-health="failing">−</span>}
                    {side(cluster?.settings.name, detail.inTarget.key)}
                  </ObjectLink>
                )}
                {detail.inSource && (
                  <ObjectLink link={detail.inSource} connection={source.id}>
                    {detail.diff.before && <span data-health="healthy">+</span>}
                    {file ?? side(source.settings.name, detail.inSource.key)}
                  </ObjectLink>
                )}
              </div>
              <Difference title={`${kindName} ${name}`} diff={detail.diff} />
            </div>
          </>
        )}
      </div>
    </section>
  );
}
