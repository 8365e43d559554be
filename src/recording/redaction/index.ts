export { RedactedCopy } from "./copy";
export { REDACTED, redactionNotice } from "./mark";
export { isSecretVariable } from "./names";
export { Redactor, variablesOf } from "./redactor";
