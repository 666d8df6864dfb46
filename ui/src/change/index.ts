export { openReview, type ReviewPanelProps } from "./flow";
export { KeychainNotice } from "./KeychainNotice";

export { NoteRows } from "./Notes";
export { Consequences } from "./Verdict";
