import { expect, test } from "vitest";
import { makeProject, superstep } from "../../../support/project";

const MODULES = {
  "{ AIMessage, ToolMessage }": "@langchain/core/messages",
  "{ BaseChatModel }": "@langchain/core/language_models/chat_models",
  "{ tool }": "@langchain/core/tools",
  "{ Command, MessagesAnnotation, START, StateGraph }": "@langchain/langgraph",
  inspector: "node:inspector",
};

const BODY = `
const { post } = inspector.Session.prototype;
inspector.Session.prototype.post = function (method, ...rest) {
  if (method === "Runtime.queryObjects") console.log("heap searched");
  return post.call(this, method, ...rest);
};
class Model extends BaseChatModel {
  _llmType() { return "fake"; }
  async _generate() { return { generations: [{ text: "hi", message: new AIMessage("hi") }] }; }
}
const model = new Model({});
const make = (name, work) => tool(work, { name, schema: { type: "object" } });
const fail = make("fail", () => new ToolMessage({ content: "no", tool_call_id: "1", status: "error" }));
const leave = make("leave", () => new Command({ update: {} }));
new StateGraph(MessagesAnnotation)
  .addNode("agent", async () => {
    const [answer, failure, command] = [await model.invoke("hello"), await fail.invoke({}), await leave.invoke({})];
    console.log([[answer, AIMessage], [failure, ToolMessage], [command, Command]]
      .map(([value, Class]) => value.constructor === Class).join());
    return {};
  })
  .addEdge(START, "agent")
  .compile()
  .invoke({ messages: [] });`;

test.each(["main.mjs", "main.cjs"])(
  "a replay of %s finds LangChain's classes without searching the heap",
  async (file) => {
    const imports = Object.entries(MODULES).map(([names, module]) =>
      file.endsWith(".mjs") ? `import ${names} from "${module}";` : `const ${names} = require("${module}");`,
    );
    const cwd = makeProject({ [file]: imports.join("\n") + BODY });
    await superstep(["trace", "--out", "run.superstep", file], { cwd });
    const replayed = await superstep(["trace", "--replay", "run.superstep", "--out", "next.superstep", file], { cwd });
    expect(replayed.stderr).toMatch(/Replayed 3 calls.* None ran for real/);
    expect(replayed.stdout).toBe("true,true,true\n");
  },
);
