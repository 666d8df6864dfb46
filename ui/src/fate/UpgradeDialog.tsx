import { ArrowRight } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { commands } from "../bindings";
import { Consequences, openReview } from "../change";
import {
  Button,
  Dialog,
  FailureNotice,
  Labelled,
  Loading,
  Notice,
  type ObjectContext,
  Select,
  Stack,
  useQuery,
} from "../shared";

const useShown = create<{ party?: ObjectContext }>(() => ({}));

export const openUpgrade = (party: ObjectContext) => useShown.setState({ party });

const close = () => useShown.setState({}, true);

export function UpgradeDialog() {
  const { party } = useShown();
  return party && <Guide party={party} />;
}

function Guide({ party: { reference, name, connection } }: { party: ObjectContext }) {
  const { value: guide, failure } = useQuery(commands.upgradeGuide, [reference]);
  const [picked, setPicked] = useState<string>();
  const choice = guide?.choices.find(({ version }) => version === (picked ?? guide.suggested));
  const review = (version: string) => {
    close();
    openReview(() => commands.proposeUpgrade(reference, version));
  };
  const footer = choice && (
    <Button
      variant="primary"
      icon={ArrowRight}
      unavailable={choice.refused ? "KubeFATE refuses this upgrade." : undefined}
      onClick={() => review(choice.version)}
    >
      Review
    </Button>
  );
  return (
    <Dialog size="large" title={`Upgrade ${name}`} {...{ connection, footer }} onClose={close}>
      <FailureNotice failure={failure} />
      {!guide && !failure && <Loading />}
      {guide && !choice && <Notice>No version newer than {guide.current} is known for this spec.</Notice>}
      {guide && choice && (
        <Stack>
          <Labelled label={`From ${guide.current} to`}>
            {(control) => (
              <Select {...control} value={choice.version} onChange={({ target }) => setPicked(target.value)}>
                {guide.choices.map(({ version, summary }) => (
                  <option key={version} value={version}>
                    {version}: {summary}
                  </option>
                ))}
              </Select>
            )}
          </Labelled>
          <Consequences notes={choice.notes.map((note) => ({ note, connection: connection.id, steps: [] }))} />
        </Stack>
      )}
    </Dialog>
  );
}
