import { lazy, Suspense } from "react";
import type { StepDiff } from "../bindings";
import { Contained, Loading } from "../shared";
import { useHoldApply } from "./loading";

const MergeView = lazy(() => import("./MergeView"));

export function Difference({ title, diff }: { title: string; diff: StepDiff }) {
  return (
    <Contained>
      <Suspense fallback={<NotYetDrawn />}>
        <MergeView label={`${title}: difference`} {...diff} />
      </Suspense>
    </Contained>
  );
}

function NotYetDrawn() {
  useHoldApply(true);
  return <Loading />;
}
