export { openReview, type ReviewPanelProps } from "./flow";
export { KeychainNotice } from "./KeychainNotice";
export { useHoldApply } from "./loading";
export { Consequences } from "./Verdict";
