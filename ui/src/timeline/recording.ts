import { useEffect } from "react";
import { commands } from "../bindings";
import { can, useConnection, usePreference } from "../shared";

interface Recording {
  on: boolean;
  /** Watched besides the usual kinds. */
  kinds: string[];
}

export const useRecording = (connection: string | undefined) =>
  usePreference<Recording>(`timeline/${connection}`, { on: true, kinds: [] });

/** Starts recording a connection's changes once it is on screen. It goes on until the connection is closed. */
export function RecordChanges() {
  const connection = useConnection();
  const [{ on, kinds }] = useRecording(connection?.id);
  const [id, session] = [connection?.id, can(connection, "rendered") ? undefined : connection?.open?.session];
  useEffect(() => {
    // This fails only with the connection, whose state the window shows.
    if (id && session !== undefined) commands.recordChanges(id, on ? kinds : null).catch(() => {});
  }, [id, session, on, kinds]);
  return null;
}
