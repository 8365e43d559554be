// Installs what the tests need side by side, so that they do not wait for one download after another.
import { findCodeServer } from "../editor/support/code-server";
import { nodeWithClients } from "../runtime/node/support/clients";
import { savers, versions } from "../runtime/node/support/versions";
import { pythons, pythonWithClients, pythonWithIPython } from "./python";

const installs = [
  findCodeServer,
  savers,
  nodeWithClients,
  pythonWithClients,
  pythonWithIPython,
  ...Object.values(pythons),
  ...Object.values(versions),
];

// The test that needs a missing part tries again, and reports why it failed.
void Promise.allSettled(installs.map((install) => install()));
