import { graphOf } from "../../support/reading";
import { dedent } from "../../rules/support/check";

export const IMPORTS = `import asyncio, copy, functools, operator, sys
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from functools import partial, wraps
from typing import Annotated, Any, Literal, NotRequired, Optional, Sequence, TypedDict, Union, cast
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, RemoveMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, Send, interrupt
from pydantic import BaseModel, Field
`;

export const STATE = `class State(TypedDict, total=False):
    text: str
    count: int
    items: list[str]
`;

/** The one graph of a program, which gets the usual imports. */
export function pythonGraph(...parts: string[]) {
  return graphOf({ "main.py": IMPORTS + parts.map(dedent).join("") });
}
