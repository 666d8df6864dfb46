import { Button, Input, Labelled, Row, useConnections } from "../shared";

/** A group's name, with the existing ones a click away. */
export function GroupField({ value, onChange }: { value: string; onChange: (group: string) => void }) {
  const groups = new Set(useConnections().flatMap(({ settings }) => settings.group || []));
  return (
    <div>
      <Labelled label="Group">
        {(control) => (
          <Input {...control} placeholder="None" value={value} onChange={(event) => onChange(event.target.value)} />
        )}
      </Labelled>
      <Row gap={1}>
        {[...groups].map((group) => (
          <Button key={group} small variant="ghost" aria-pressed={group === value} onClick={() => onChange(group)}>
            {group}
          </Button>
        ))}
      </Row>
    </div>
  );
}
