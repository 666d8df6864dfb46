import { useState } from "react";
import type { WidgetProps } from "../form";
import { Checkbox, plural, SearchInput, Stack, Status } from "../shared";
import styles from "./storage.module.css";

interface Host {
  name: string;
  zone: string;
  address: string;
  down: boolean;
  ticked: boolean;
}

const SEARCHABLE_FROM = 12;
const MOST_SHOWN = 120;

export function HostPicker({ data, send }: WidgetProps) {
  const hosts = data as Host[];
  const [search, setSearch] = useState("");
  if (hosts.length === 0) return <p className="muted">No nodes can be read here. Add storage nodes by name below.</p>;
  const found = hosts.filter(({ name, zone }) => `${name} ${zone}`.includes(search.trim()));
  const shown = found.filter(({ ticked }, position) => ticked || position < MOST_SHOWN);
  const zones = [...new Set(shown.map(({ zone }) => zone))].toSorted();
  return (
    <Stack gap={2}>
      {hosts.length >= SEARCHABLE_FROM && (
        <SearchInput
          aria-label="Search hosts"
          placeholder="Name or zone"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <div className={styles.zones}>
        {zones.map((zone) => (
          <fieldset key={zone} className={styles.zone} aria-label={zone || "No zone"}>
            <span className={styles.zoneName}>{zone || "No zone"}</span>
            {shown
              .filter((host) => host.zone === zone)
              .map(({ name, address, down, ticked }) => (
                <div key={name} className={styles.host}>
                  <Checkbox checked={ticked} onChange={() => send(name)}>
                    {name}
                  </Checkbox>
                  <small className="muted">{down ? <Status health="failing">Not ready</Status> : address}</small>
                </div>
              ))}
          </fieldset>
        ))}
      </div>
      {shown.length < found.length && (
        <p className="muted">Search to reach {plural(found.length - shown.length, "more host")}.</p>
      )}
    </Stack>
  );
}
