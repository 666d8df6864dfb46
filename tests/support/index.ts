export { Key } from "webdriverio";
export { App, type AppOptions, type Within } from "./app";
export { Lab, type LabOptions } from "./lab";
export { binary, OUTPUT, ROOT, SAMPLE } from "./paths";
export { Daemon, freePort } from "./process";
export { TIMEOUT, until } from "./wait";
