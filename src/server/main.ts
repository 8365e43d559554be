// The server as the extension starts it. The library takes the transport from the arguments.
import { createConnection } from "vscode-languageserver/node";
import { serve } from "./server";

serve(createConnection());
