import { CircleCheck } from "lucide-react";
import { type ConnectionView, commands } from "../bindings";
import { GroupItem } from "../overview/Attention";
import overview from "../overview/overview.module.css";
import { count, EmptyState, FailedState, Loading, Page, plural, seen, tally, useLive } from "../shared";
import styles from "./across.module.css";
import { Gaps } from "./Gaps";
import { Nothing } from "./Nothing";
import { NamespacesField, useNamespacesAcross } from "./namespaces";

export function AttentionPage({ connections }: { connections: ConnectionView[] }) {
  const namespaces = useNamespacesAcross();
  const { value, failure, pending } = useLive(commands.watchAttentionAcross, [
    connections.map(({ id }) => id),
    namespaces,
  ]);
  // An all-clear must never stand for other connections than its own.
  const view = pending && value?.problems.length === 0 ? undefined : value;
  const left = view ? seen(view.total) - view.problems.length : 0;
  return (
    <Page title="Needs attention" note={view && tally(view.total)} actions={<NamespacesField />} bare>
      {view && <Gaps gaps={view.gaps} />}
      {failure ? <FailedState failure={failure} /> : !view && <Loading />}
      {view?.problems.length === 0 && (
        <Nothing {...view} otherwise="No problem in what was read">
          <EmptyState icon={CircleCheck} health="healthy" title="Nothing needs attention">
            Checked {namespaces.length > 0 && `${namespaces.join(", ")} in `}
            {plural(connections.length, "connection")}.
          </EmptyState>
        </Nothing>
      )}
      {!!view?.problems.length && (
        <div className={styles.scroller}>
          <ul className={`${overview.groups} ${styles.problems}`} aria-label="Problems">
            {view.problems.map(({ connection, group }) => {
              const own = connections.find(({ id }) => id === connection);
              return (
                own && (
                  <GroupItem
                    key={`${connection}/${group.link.kind}/${group.link.key}`}
                    group={group}
                    connection={own}
                  />
                )
              );
            })}
            {left > 0 && <li className="muted">And {count(left)} more. Name a namespace to narrow the list.</li>}
          </ul>
        </div>
      )}
    </Page>
  );
}
