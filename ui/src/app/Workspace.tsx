import { Compass, Hourglass, LogIn, RefreshCw, Unplug } from "lucide-react";
import { useEffect } from "react";
import { type ConnectionView, commands } from "../bindings";
import { DetailPane } from "../detail/DetailPane";
import {
  Button,
  ConnectionStatus,
  Contained,
  contributions,
  EmptyState,
  LinkButton,
  Loading,
  Notice,
  objectPlace,
  Page,
  usePlace,
} from "../shared";
import styles from "./App.module.css";

// The outcome arrives as the connection's state, so there is nothing to do with a failure here.
const shownAsState = () => {};

/** The page and the detail pane of the connection on screen, which it opens if need be. */
export function Workspace({ connection }: { connection: ConnectionView }) {
  const { id, state, open, cause } = connection;
  const place = usePlace();
  useEffect(() => {
    if (state === "closed") commands.connect(id).catch(shownAsState);
  }, [id, state]);

  const page = contributions("pages").find((page) => page.id === (place.page ?? "overview"));
  if (!open && !page?.offline) return <NotOpen connection={connection} />;
  return (
    <>
      <div className={styles.page}>
        {cause && (
          <div className={styles.connectionError}>
            <Notice health="warning" action={<Retry connection={connection} small />}>
              <ConnectionStatus connection={connection} />{" "}
              {state === "replaced"
                ? "What you see is from the cluster that was there before."
                : "What you see may be out of date."}{" "}
              {cause}
            </Notice>
          </div>
        )}
        <Contained key={`${page?.id}/${open?.session}`}>
          {page ? (
            <page.component connection={connection} place={place} />
          ) : (
            <EmptyState
              icon={Compass}
              title="There is no such page"
              actions={<LinkButton to={{ connection: id }}>Overview</LinkButton>}
            />
          )}
        </Contained>
      </div>
      {open && place.object && <DetailPane key={open.session} connection={connection} link={place.object} />}
    </>
  );
}

function Retry({ connection, small }: { connection: ConnectionView; small?: boolean }) {
  const signIn = connection.state === "signIn";
  return (
    <Button
      small={small}
      variant={small ? undefined : "primary"}
      icon={signIn ? LogIn : RefreshCw}
      onClick={() => commands.reconnect(connection.id).catch(shownAsState)}
    >
      {signIn ? "Sign in again" : connection.state === "replaced" ? "Connect again" : "Try again"}
    </Button>
  );
}

function NotOpen({ connection }: { connection: ConnectionView }) {
  const { cause, settings, address, state, through } = connection;
  const service = through && <LinkButton to={objectPlace(through.connection, through)}>Show its Service</LinkButton>;
  const title =
    state === "forbidden" ? `You are not allowed into ${settings.name}` : `Cannot connect to ${settings.name}`;
  return (
    <Page title={settings.name} note={address} bare>
      {state === "waiting" ? (
        <EmptyState icon={Hourglass} health="working" title={`Waiting for ${settings.name}`} actions={service}>
          {cause} It connects by itself as soon as it can.
        </EmptyState>
      ) : cause ? (
        <EmptyState icon={Unplug} health="failing" title={title} actions={<Retry connection={connection} />}>
          {cause}
        </EmptyState>
      ) : (
        <Loading>Connecting to {settings.name}…</Loading>
      )}
    </Page>
  );
}
