import { Layers, RefreshCw } from "lucide-react";
import { type ConnectionView, commands } from "../bindings";
import { Age, Button, can, href, plural, useConnection, useQuery } from "../shared";
import styles from "./render.module.css";

/** Says on every page of a rendering that it is one, and how old. It does not follow the files. */
export function RenderedBar() {
  const connection = useConnection();
  return (
    connection &&
    can(connection, "rendered") && <Bar key={`${connection.id}/${connection.open?.session}`} connection={connection} />
  );
}

// The outcome arrives as the connection's state.
const shownAsState = () => {};

function Bar({ connection }: { connection: ConnectionView }) {
  const { value: rendering } = useQuery(commands.rendering, [connection.id]);
  const folder = useConnection(rendering?.folder ?? "");
  return (
    <section className={styles.bar} aria-label="Rendering">
      <Layers />
      {rendering && (
        <p className="truncate">
          {plural(rendering.objects, "object")}, rendered by <code>{rendering.program}</code>{" "}
          <Age time={rendering.time} /> ago
          {folder && (
            <>
              {" from "}
              <a href={href({ connection: folder.id, page: "render" })}>{folder.settings.name}</a>
            </>
          )}
          . Read-only.
        </p>
      )}
      <Button small icon={RefreshCw} onClick={() => commands.reconnect(connection.id).catch(shownAsState)}>
        Render again
      </Button>
    </section>
  );
}
