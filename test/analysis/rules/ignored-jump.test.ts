import { PRELUDES } from "../langgraph/prebuilt/preludes";
import { afterPrelude, testRule } from "./support/check";
import { testFixes } from "./support/fixes";

const withHooks = (hooks: string) => `createAgent({ model, middleware: [createMiddleware({ name: "a", ${hooks} })] });`;

function decorated(decorator: string, target: string, tools = "[look]"): string {
  return `@${decorator}\ndef hook(state, runtime):\n    return {"jump_to": ${target}}\ncreate_agent(model, ${tools}, middleware=[hook])`;
}

testRule("ignored-jump", {
  javascript: afterPrelude(PRELUDES.javascript, {
    undeclared: withHooks(`afterModel: () => ({ jumpTo: «error|"end"» })`),
    "another target": withHooks(`afterModel: { canJumpTo: ["end"], hook: () => ({ jumpTo: «error|"model"» }) }`),
    declared: withHooks(
      `afterModel: { canJumpTo: ["end"], hook: (s) => ({ jumpTo: s.messages[3] ? "end" : undefined }) }`,
    ),
    "an unknown list": withHooks(`afterModel: { canJumpTo: targets(), hook: () => ({ jumpTo: "end" }) }`),
  }),
  python: afterPrelude(PRELUDES.python, {
    undeclared: decorated("before_model", '«"end"»'),
    declared: decorated('before_model(can_jump_to=["end"])', '"end"'),
    "another target": decorated('before_model(can_jump_to=["tools"])', '«error|"end"»'),
    "END is no target": decorated('before_model(can_jump_to=["end"])', "«END»"),
    "no jump": decorated("before_model", "None"),
    "the next node": decorated("before_model", '"model"'),
    "the last hook before the tools": decorated("after_model", '"model"'),
    "the same with no tools": decorated("after_model", '«"model"»', "[]"),
    "the end comes anyway": decorated("after_agent", '"end"'),
    "an earlier hook before the tools": `
      @after_model
      def hook(state, runtime):
          return {"jump_to": «"end"»}
      create_agent(model, [look], middleware=[TodoListMiddleware(), hook])`,
    "one form declares for both": `
      class Guard(AgentMiddleware):
          def before_model(self, state, runtime):
              return {"jump_to": "end"}
          @hook_config(can_jump_to=["end"])
          async def abefore_model(self, state, runtime):
              return self.before_model(state, runtime)
      create_agent(model, middleware=[Guard()])`,
    "an override loses the declaration": `
      class Guard(AgentMiddleware):
          @hook_config(can_jump_to=["end"])
          def before_model(self, state, runtime): ...
      class Strict(Guard):
          def before_model(self, state, runtime):
              return {"jump_to": «"end"»}
      create_agent(model, middleware=[Strict()])`,
  }),
});

const inJavaScript = (hook: string) => ({
  program: `
    import { createAgent, FakeToolCallingModel } from "langchain";
    const beforeModel = () => ({ jumpTo: "end" });
    const agent = createAgent({ model: new FakeToolCallingModel(), middleware: [{ name: "a", ${hook} }] });
    console.log((await agent.invoke({ messages: ["Hi"] })).messages.length);`,
  prints: "1",
  kind: "preferred" as const,
});

testFixes("javascript", "ignored-jump", {
  "a function": inJavaScript(`beforeModel: ⟦→{ canJumpTo: ["end"], hook: ⟧() => ({ jumpTo: "end" })⟦→ }⟧`),
  "a method": inJavaScript(
    `⟦async beforeModel→beforeModel: { canJumpTo: ["end"], async hook⟧() { return { jumpTo: "end" }; }⟦→ }⟧`,
  ),
  "a shorthand": inJavaScript(`beforeModel⟦→: { canJumpTo: ["end"], hook: beforeModel }⟧`),
  "an object": inJavaScript(`beforeModel: { hook: beforeModel⟦→, canJumpTo: ["end"]⟧ }`),
  "a list": inJavaScript(`beforeModel: { canJumpTo: ["model"⟦→, "end"⟧], hook: beforeModel }`),
});

const inPython = (imports: string, definition: string, middleware: string) => ({
  program: `
    from langchain.agents import create_agent
    from langchain.agents.middleware import ${imports}
    from langchain_core.language_models import FakeListChatModel
    ${definition}
            return {"jump_to": "end"}
    agent = create_agent(FakeListChatModel(responses=["Hello"]), middleware=[${middleware}])
    print(len(agent.invoke({"messages": ["Hi"]})["messages"]))`,
  prints: "1",
  kind: "preferred" as const,
});
const onFunction = (options: string) =>
  inPython("before_model", `@before_model${options}\n    def guard(state, runtime):`, "guard");

testFixes("python", "ignored-jump", {
  "a bare decorator": onFunction(`⟦→(can_jump_to=["end"])⟧`),
  "a decorator with options": onFunction(`(name="a"⟦→, can_jump_to=["end"]⟧)`),
  "a list": onFunction(`(can_jump_to=["model"⟦→, "end"⟧])`),
  "a method": inPython(
    "AgentMiddleware⟦→, hook_config⟧",
    `class Guard(AgentMiddleware):
        ⟦→@hook_config(can_jump_to=["end"])
        ⟧def before_model(self, state, runtime):`,
    "Guard()",
  ),
});
