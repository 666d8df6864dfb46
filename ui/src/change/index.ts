export { ConnectionName } from "./ConnectionName";
export { Difference } from "./Difference";
export { openReview, type ReviewPanelProps, useFlow } from "./flow";
export { KeychainNotice } from "./KeychainNotice";

export { NoteRows, Notes } from "./Notes";
export { Consequences } from "./Verdict";
