import { useState } from "react";
import { commands, type Reference } from "../bindings";
import {
  Button,
  Contained,
  can,
  Dialog,
  FailureNotice,
  type ObjectContext,
  ObjectLink,
  Row,
  Section,
  useQuery,
  YamlView,
} from "../shared";
import styles from "./render.module.css";

export function SourcePanel({ connection, reference }: ObjectContext) {
  return can(connection, "rendered") && <Source key={`${reference.kind}/${reference.key}`} reference={reference} />;
}

function Source({ reference }: { reference: Reference }) {
  const { value: source, failure } = useQuery(commands.renderedSource, [reference]);
  const [reading, setReading] = useState(false);
  return (
    <Section title="Rendered from">
      <FailureNotice failure={failure} />
      {source === null && (
        <p className="muted">No file here defines it. It may come from a remote base or a packed subchart.</p>
      )}
      {source && (
        <Row className={styles.output}>
          {source.object ? (
            <ObjectLink link={source.object} connection={source.object.connection}>
              <code>{source.file}</code>
            </ObjectLink>
          ) : (
            <code>{source.file}</code>
          )}
          {source.text !== null && (
            <Button small onClick={() => setReading(true)}>
              Show the file
            </Button>
          )}
        </Row>
      )}
      {reading && source?.text && (
        <Dialog title={source.file} size="large" onClose={() => setReading(false)}>
          <Contained>
            <YamlView label={`Text of ${source.file}`} text={source.text} />
          </Contained>
        </Dialog>
      )}
    </Section>
  );
}
