export { RedactedCopy } from "./copy";
export { REDACTED, redactionNotice } from "./mark";
export { Redactor, variablesOf } from "./redactor";
