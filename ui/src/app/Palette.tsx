import { Command, defaultFilter } from "cmdk";
import { Box, Search } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { commands, type FoundObject } from "../bindings";
import { useShownObject } from "../detail/DetailPane";
import {
  attempt,
  ConnectionAvatar,
  contributions,
  go,
  Modal,
  objectPlace,
  Status,
  tablePlace,
  useConnection,
  useConnections,
  useLive,
  useObjectActions,
} from "../shared";
import { APP_COMMANDS, usePaletteOpen } from "./commands";
import { destinations } from "./destinations";
import styles from "./Palette.module.css";

interface Choice {
  icon: ReactNode;
  label: string;
  note?: ReactNode;
  /** Typed in full, one of these puts the choice first. */
  shortNames?: string[] | undefined;
  disabled?: boolean;
  run: () => unknown;
}

// cmdk's fuzzy score; below this, the letters merely occur somewhere in that order.
const LIKELY = 0.1;
const close = () => usePaletteOpen.setState(false, true);

export function Palette() {
  return (
    usePaletteOpen() && (
      <Modal label="Command palette" size="medium" onClose={close}>
        <Choices />
      </Modal>
    )
  );
}

function Choices() {
  const [text, setText] = useState("");
  const connection = useConnection();
  const query = text.trim();
  const isSearching = connection?.open && query;
  const found = useLive(commands.watchFound, isSearching ? [connection.id, query] : null).value;
  const groups = useChoices(query, found?.objects);
  const [picked, setPicked] = useState<string>();
  // Objects arrive after the keystroke, so the first entry is chosen here rather than by cmdk.
  const values = groups.flatMap(([heading, choices]) => choices.map((_, position) => `${heading}/${position}`));
  const current = values.find((value) => value === picked) ?? values[0];
  const list = useId();
  return (
    <Command
      label="Command palette"
      className={styles.palette}
      shouldFilter={false}
      vimBindings={false}
      loop
      value={current ?? ""}
      onValueChange={setPicked}
    >
      <div className={styles.search}>
        <Search />
        <Command.Input
          placeholder="Find an object, a page or an action"
          value={text}
          onValueChange={setText}
          spellCheck={false}
          asChild
        >
          {/* cmdk names the current entry to screen readers only when it chose that itself. */}
          <input aria-activedescendant={current && `${list}-${values.indexOf(current)}`} />
        </Command.Input>
      </div>
      <Command.List>
        <Command.Empty>
          {found?.gap
            ? `No match in what is here. ${found.gap}`
            : isSearching && !found
              ? "Searching…"
              : "Nothing matches."}
        </Command.Empty>
        {groups.map(([heading, choices]) => (
          <Command.Group key={heading} heading={heading}>
            {choices.map(({ icon, label, note, disabled, run }, position) => {
              const value = `${heading}/${position}`;
              const choose = () => {
                close();
                attempt(run);
              };
              return (
                <Command.Item key={value} value={value} disabled={disabled} onSelect={choose} asChild>
                  <div id={`${list}-${values.indexOf(value)}`}>
                    {icon}
                    <span className="truncate">{label}</span>
                    <span className={styles.note}>{note}</span>
                  </div>
                </Command.Item>
              );
            })}
          </Command.Group>
        ))}
      </Command.List>
    </Command>
  );
}

function useChoices(text: string, found: FoundObject[] | undefined): [string, Choice[]][] {
  const connection = useConnection();
  const connections = useConnections();
  const shown = useShownObject();
  const actions = useObjectActions(shown ? [shown] : []);

  const matching = (choices: Choice[]) => {
    if (!text) return choices;
    const scored = choices.map((choice) => ({
      choice,
      score: choice.shortNames?.includes(text) ? 2 : defaultFilter(choice.label, text),
    }));
    return scored
      .filter(({ score }) => score > LIKELY)
      .sort((a, b) => b.score - a.score)
      .map(({ choice }) => choice);
  };
  const offered = [
    ...contributions("commands").flatMap((list) => list(connection)),
    ...APP_COMMANDS.filter(({ id }) => id !== "palette"),
  ];
  const objects =
    (text &&
      connection &&
      found?.map(({ link, name, namespace, kindName, health, status }) => ({
        icon: <Box />,
        label: name,
        note: (
          <>
            {status && <Status health={health}>{status}</Status>}
            {[kindName, namespace].filter(Boolean).join(" in ")}
          </>
        ),
        run: () => go(objectPlace(connection.id, link, tablePlace(connection.id, link.kind))),
      }))) ||
    [];
  const groups: [string, Choice[]][] = [
    [
      shown?.name ?? "",
      matching(
        actions.map(({ icon: Icon, label, unavailable, run }) => ({
          icon: <Icon />,
          label,
          note: unavailable,
          disabled: !!unavailable,
          run,
        })),
      ),
    ],
    [
      "Pages",
      matching(
        (connection ? destinations(connection) : []).map(({ icon: Icon, title, group, shortNames, place }) => ({
          icon: <Icon />,
          label: title,
          note: group,
          shortNames,
          run: () => go(place),
        })),
      ),
    ],
    ["Commands", matching(offered.map(({ icon: Icon, label, run }) => ({ icon: <Icon />, label, run })))],
    ["Objects", objects],
    [
      "Connections",
      matching(
        connections
          .filter(({ settings }) => !settings.hidden)
          .map((other) => ({
            icon: <ConnectionAvatar connection={other} />,
            label: other.settings.name,
            note: other.settings.group,
            shortNames: other.context ? [other.context] : undefined,
            run: () => go({ connection: other.id }),
          })),
      ),
    ],
  ];
  return groups.filter(([, choices]) => choices.length > 0);
}
