export { describeChange, NodeChangeForm } from "./NodeChangeForm";
export { NodeMoves, RoomForReplicas } from "./NodeMoves";
export { Notes, Shares } from "./parts";
export { useChanges, WHAT_IF_PAGE, WhatIfFrame } from "./WhatIfFrame";
