export { describeChange, NodeChangeForm } from "./NodeChangeForm";
export { NodeMoves, RoomForReplicas } from "./NodeMoves";
export { FoldedWorkload, usePausedRevision } from "./panels";
export { isProminent, Notes, Shares } from "./parts";
export { useChanges, WHAT_IF_PAGE, WhatIfFrame } from "./WhatIfFrame";
