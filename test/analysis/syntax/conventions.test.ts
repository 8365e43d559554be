import { expect, test } from "vitest";
import * as conventions from "../../../src/analysis/syntax/conventions";

// prettier-ignore
test.each<[keyof typeof conventions, string, string]>([
  ["namesLogging", "console.dir this._logger.info logGraph log_graph print drawMermaid logging.warning warn", "loginFlow logInUser logic drawerNodes printerSteps errorRoutes infoFlow catalog.add"],
  ["namesPassingOn", "emit bus.sendEvent save_state graph.ainvoke", "addressOf sender writerFor"],
  ["namesChangeInPlace", "merge _.mergeWith random.shuffle", "merger settings"],
  ["namesTransparentDecorator", "traceable tracer.start_as_current_span lru_cache weave.op validate_call limits rate_limited", "login_required spanish finalize memorize_answer"],
  ["namesAHandoff", "create_handoff_tool createHandOffTool transfer_to", "transferable_search"],
  ["namesAnUpdate", "newItems next_value update", "news renewed copyright"],
  ["namesNodeParameter", "agentState context grid {text}", "question userId request"],
])("%s matches whole words", (guess, yes, no) => {
  expect([...yes.split(" "), ...no.split(" ")].filter(conventions[guess])).toEqual(yes.split(" "));
});
