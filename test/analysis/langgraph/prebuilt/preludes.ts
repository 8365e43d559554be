// The imports, a fake model and a tool that the programs about agents start with.
export const PRELUDES = {
  javascript: `
    import * as lc from "langchain";
    import { createAgent, createMiddleware, FakeToolCallingModel, tool, ToolMessage } from "langchain";
    import { createReactAgent } from "@langchain/langgraph/prebuilt";
    import { entrypoint, task } from "@langchain/langgraph";
    const model = new FakeToolCallingModel();
    const about = (name: string) => ({ name, description: name, schema: z.object({}) });
    const look = tool(() => "seen", about("look"));`,
  python: `
    from langchain.agents import AgentState, create_agent
    from langchain.agents.middleware import *
    from langchain_core.language_models import FakeListChatModel
    from langchain_core.messages import ToolMessage
    from langchain_core.tools import tool
    from langgraph.func import entrypoint, task
    from langgraph.prebuilt import create_react_agent
    class Model(FakeListChatModel):
        def bind_tools(self, tools, **options):
            return self
    model = Model(responses=["Hello"])
    @tool
    def look():
        """Looks."""
        return "seen"`,
};
