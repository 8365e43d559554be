// The providers' wire formats, as far as their clients read them.
import type { Request, Turn } from "./script";

interface Reply {
  serial: number;
  text: string;
  calls: { id: string; name: string; input: string }[];
  input: number;
  output: number;
}

export interface Format {
  read(body: any): Request;
  whole(reply: Reply, body: any): object;
  /** The data of each server-sent event. One that has a `type` is named after it. */
  events(reply: Reply, body: any): any[];
}

const pieces = (text: string): string[] => text.match(/.{1,8}/gsu) ?? [];

const textOf = (content: any): string =>
  Array.isArray(content) ? content.map((part) => part.text ?? textOf(part.content)).join("\n") : (content ?? "");

const turn = (role: string, content: unknown): Turn => ({
  role: role === "developer" ? "system" : (role as Turn["role"]),
  text: textOf(content),
});

function toolsOf(tools: any[] = [], choice: any): Pick<Request, "tools" | "forcedTool"> {
  const all = tools.map((tool) => tool.function ?? tool);
  const mustCall = choice === "required" || choice?.type === "any";
  return {
    tools: Object.fromEntries(all.map((tool) => [tool.name, tool.parameters ?? tool.input_schema])),
    forcedTool: mustCall ? all.at(-1).name : (choice?.function ?? choice)?.name,
  };
}

const chat: Format = {
  read: (body) => ({
    turns: body.messages.map(({ role, content }: any) => turn(role, content)),
    schema: body.response_format?.json_schema?.schema,
    ...toolsOf(body.tools, body.tool_choice),
  }),
  whole({ serial, text, calls, input, output }, { model }) {
    const toolCalls = calls.map(({ id, name, input }) => ({
      id,
      type: "function",
      function: { name, arguments: input },
    }));
    const message = { role: "assistant", content: text || null, ...(calls.length > 0 && { tool_calls: toolCalls }) };
    return {
      id: `chatcmpl-${serial}`,
      object: "chat.completion",
      created: 1,
      model,
      choices: [{ index: 0, message, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
      usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    };
  },
  events(reply, body) {
    const { choices, usage, ...whole }: any = chat.whole(reply, body);
    const head = { ...whole, object: "chat.completion.chunk" };
    const deltas = [
      { role: "assistant", content: "" },
      ...pieces(reply.text).map((content) => ({ content })),
      ...reply.calls.flatMap(({ id, name, input }, index) => [
        { tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] },
        ...pieces(input).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
    ];
    return [
      ...deltas.map((delta) => ({ ...head, choices: [{ index: 0, delta, finish_reason: null }] })),
      { ...head, choices: [{ index: 0, delta: {}, finish_reason: choices[0].finish_reason }] },
      ...(body.stream_options?.include_usage ? [{ ...head, choices: [], usage }] : []),
      "[DONE]",
    ];
  },
};

const responses: Format = {
  read(body) {
    const items: any[] = typeof body.input === "string" ? [{ role: "user", content: body.input }] : body.input;
    const turns = items
      // Parallel calls are one turn of the model's.
      .filter(({ type }, index) => type !== "function_call" || items[index - 1]?.type !== type)
      .map((item) => turn(item.role ?? (item.type === "function_call" ? "assistant" : "tool"), item.content));
    return { turns, schema: body.text?.format?.schema, ...toolsOf(body.tools, body.tool_choice) };
  },
  whole({ serial, text, calls, input, output }, { model, text: format }) {
    const content = [{ type: "output_text", text, annotations: [] }];
    const items = [
      ...(text ? [{ type: "message", id: `msg_${serial}`, role: "assistant", content }] : []),
      ...calls.map(({ id, name, input }) => ({
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: input,
      })),
    ];
    return {
      id: `resp_${serial}`,
      object: "response",
      created_at: 1,
      model,
      status: "completed",
      error: null,
      parallel_tool_calls: true,
      tool_choice: "auto",
      tools: [],
      text: format,
      output: items.map((item) => ({ ...item, status: "completed" })),
      usage: {
        input_tokens: input,
        input_tokens_details: { cached_tokens: 0 },
        output_tokens: output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: input + output,
      },
    };
  },
  events(reply, body) {
    const response: any = responses.whole(reply, body);
    const itemEvents = (item: any, output_index: number): object[] => {
      const at = { item_id: item.id, output_index, content_index: 0 };
      const [part] = item.content ?? [];
      const middle = part
        ? [
            { type: "response.content_part.added", ...at, part: { ...part, text: "" } },
            ...pieces(part.text).map((delta) => ({ type: "response.output_text.delta", ...at, delta })),
            { type: "response.output_text.done", ...at, text: part.text },
            { type: "response.content_part.done", ...at, part },
          ]
        : [
            ...pieces(item.arguments).map((delta) => ({
              type: "response.function_call_arguments.delta",
              ...at,
              delta,
            })),
            { type: "response.function_call_arguments.done", ...at, arguments: item.arguments },
          ];
      const empty = { ...item, status: "in_progress", ...(part ? { content: [] } : { arguments: "" }) };
      return [
        { type: "response.output_item.added", output_index, item: empty },
        ...middle,
        { type: "response.output_item.done", output_index, item },
      ];
    };
    return [
      { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
      ...response.output.flatMap(itemEvents),
      { type: "response.completed", response },
    ].map((event, sequence_number) => ({ ...event, sequence_number }));
  },
};

const messages: Format = {
  read(body) {
    const isResult = (content: any): boolean => content[0]?.type === "tool_result";
    const turns = body.messages.map(({ role, content }: any) => turn(isResult(content) ? "tool" : role, content));
    return {
      turns: body.system ? [turn("system", body.system), ...turns] : turns,
      schema: (body.output_config?.format ?? body.output_format)?.schema,
      ...toolsOf(body.tools, body.tool_choice),
    };
  },
  whole: ({ serial, text, calls, input, output }, { model }) => ({
    id: `msg_${serial}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map(({ id, name, input }) => ({ type: "tool_use", id, name, input: JSON.parse(input) })),
    ],
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: input, output_tokens: output },
  }),
  events(reply, body) {
    const message: any = messages.whole(reply, body);
    const blockEvents = (block: any, index: number): object[] => {
      const isText = block.type === "text";
      const deltas = isText
        ? pieces(block.text).map((text) => ({ type: "text_delta", text }))
        : pieces(JSON.stringify(block.input)).map((partial_json) => ({ type: "input_json_delta", partial_json }));
      return [
        { type: "content_block_start", index, content_block: { ...block, ...(isText ? { text: "" } : { input: {} }) } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    };
    const { stop_reason, usage } = message;
    const start = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 0 } };
    return [
      { type: "message_start", message: start },
      ...message.content.flatMap(blockEvents),
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
      { type: "message_stop" },
    ];
  },
};

export const FORMATS: Record<string, Format | undefined> = {
  "/v1/chat/completions": chat,
  "/v1/responses": responses,
  "/v1/messages": messages,
};
