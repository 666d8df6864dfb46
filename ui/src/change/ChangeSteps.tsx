import {
  type ChangeStep,
  type ChangeSummary,
  commands,
  type Health,
  type StepProgress,
  type StepState,
} from "../bindings";
import { FailureNotice, Loading, Notice, numbered, ObjectLink, Status, useQuery } from "../shared";
import { Difference } from "./Difference";
import { StepCard } from "./StepCard";

const STATES: Record<StepState, [Health, string]> = {
  pending: ["neutral", "Not sent"],
  sending: ["working", "Sending"],
  waiting: ["warning", "Waiting"],
  applied: ["healthy", "Applied"],
  accepted: ["working", "Accepted"],
  failed: ["failing", "Failed"],
  unknown: ["warning", "Unknown"],
};

/** The steps of a recorded change. With `objects`, each also shows how its object is doing now. */
export function ChangeSteps({ change, objects }: { change: ChangeSummary; objects?: (StepProgress | null)[] }) {
  return numbered(change.steps).map(([key, step], position) => {
    const object = objects?.[position];
    const [health, word] = object ? [object.health, object.status] : STATES[step.state];
    return (
      <StepCard
        key={key}
        step={step}
        connection={
          change.connections.length > 1 ? change.connections.find(({ id }) => id === step.connection) : undefined
        }
        status={<Status health={health}>{word}</Status>}
        unfolded={!objects && change.steps.length === 1}
        difference={
          step.verb === "action" ? undefined : <RecordedDifference change={change} position={position} step={step} />
        }
      >
        {step.message && <Notice health={step.state === "failed" ? "failing" : "warning"}>{step.message}</Notice>}
        {object?.causes.map(({ link, name, text }) => (
          <Notice key={name} health={object.health === "failing" ? "failing" : "warning"}>
            <p>
              <ObjectLink link={link} connection={step.connection}>
                {name}
              </ObjectLink>
              : {text}
            </p>
          </Notice>
        ))}
      </StepCard>
    );
  });
}

function RecordedDifference({ change, position, step }: { change: ChangeSummary; position: number; step: ChangeStep }) {
  const { value, failure } = useQuery(commands.changeDiff, [change.id, position]);
  if (failure) return <FailureNotice failure={failure} />;
  return value ? <Difference title={step.title} diff={value} /> : <Loading />;
}
