import { ArrowLeft, ArrowRight } from "lucide-react";
import { type ComparedObject, type ComparisonId, type ConnectionView, commands } from "../bindings";
import { openReview } from "../change";
import { Button, count, lockReason } from "../shared";

interface Props {
  comparison: ComparisonId;
  objects: ComparedObject[];
  source: ConnectionView;
  target: ConnectionView | undefined;
  /** Whether the objects were ticked, so that the buttons say how many. */
  counted?: boolean;
}

/** Copies objects between two compared connections, either way. */
export function CopyButtons({ comparison, objects, source, target, counted }: Props) {
  const back = objects.filter(({ canTake }) => canTake).map(({ id }) => id);
  const forth = objects.filter(({ canApply }) => canApply).map(({ id }) => id);
  // Two namespaces of one connection cannot be told apart by its name.
  const label = (ids: number[], to: ConnectionView, way: string) =>
    ["Copy", counted && count(ids.length), source.id === target?.id ? way : `to ${to.settings.name}`]
      .filter(Boolean)
      .join(" ");
  return (
    <>
      {back.length > 0 && (
        <Button
          small
          icon={ArrowLeft}
          unavailable={lockReason(source)}
          onClick={() => openReview(() => commands.proposeTake(comparison, back))}
        >
          {label(back, source, "here")}…
        </Button>
      )}
      {target && forth.length > 0 && (
        <Button
          small
          variant={counted ? "primary" : undefined}
          icon={ArrowRight}
          unavailable={lockReason(target)}
          onClick={() => openReview(() => commands.proposeCompared(comparison, forth, false))}
        >
          {label(forth, target, "there")}…
        </Button>
      )}
    </>
  );
}
