export { ScaledInFleet } from "./Scaled";
