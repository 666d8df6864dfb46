import { commands, type DraftSource } from "../bindings";
import { go, type Place } from "../shared";

export const EDITOR_PAGE = "edit";
export const DRAFTS_PAGE = "drafts";

export const draftPlace = (connection: string, draft: string): Place => ({
  connection,
  page: EDITOR_PAGE,
  subject: draft,
});

/** Opens a draft and goes to it: a new object, an existing one, its clone, or given text. */
export async function openEditor(source: DraftSource) {
  const connection = "reference" in source ? source.reference.connection : source.connection;
  go(draftPlace(connection, await commands.openDraft(source)));
}

export const openEmpty = (connection: string, kind: string | null = null) =>
  openEditor({ type: "text", connection, text: "", kind });

export async function openFile(connection: string) {
  const draft = await commands.importDraft(connection);
  if (draft) go(draftPlace(connection, draft));
}
