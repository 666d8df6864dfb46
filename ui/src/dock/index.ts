export { openForwards, openLogs, openTerminal } from "./tabs";
