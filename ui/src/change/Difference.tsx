import { lazy } from "react";
import type { StepDiff } from "../bindings";
import { Contained } from "../shared";

const MergeView = lazy(() => import("./MergeView"));

export function Difference({ title, diff }: { title: string; diff: StepDiff }) {
  return (
    <Contained>
      <MergeView label={`${title}: difference`} {...diff} />
    </Contained>
  );
}
