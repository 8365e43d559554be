const STANDARD =
  "abc argparse array ast asyncio base64 collections concurrent contextlib contextvars csv dataclasses datetime " +
  "decimal email enum fractions functools hashlib http importlib inspect io ipaddress itertools json logging math " +
  "multiprocessing numbers os pathlib pickle pprint queue random re shutil socket sqlite3 string subprocess sys " +
  "tempfile textwrap threading time traceback types typing typing_extensions urllib uuid warnings xml zoneinfo";
const POPULAR =
  "PIL aiohttp anthropic bs4 bson chromadb dotenv fastapi httpx langchain langgraph langsmith llama_index loguru " +
  "matplotlib networkx numpy openai pandas plotly polars pydantic redis requests sklearn sqlalchemy starlette " +
  "streamlit torch transformers yaml";

const NAMES = new Set(`${STANDARD} ${POPULAR}`.split(" "));

/**
 * Whether a module surely comes from Python or from a public package. Any other that is not found may be a part of the
 * project that lies elsewhere, and so may hold schemas and reducers.
 */
export function isWellKnown(specifier: string): boolean {
  const [top = ""] = specifier.split(".");
  return NAMES.has(top) || /^(langchain|pydantic)_/.test(top);
}
