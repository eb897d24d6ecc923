// How each model API writes a conversation, as far as a script needs to know.

/**
 * @typedef {{id: string, name: string, params: object | string}} Call Text is the input of a tool that takes no JSON.
 * @typedef {object} Dialect
 * @property {(body: any) => any[]} messages
 * @property {(message: any, id: string) => unknown} result What a message holds in answer to a call, if anything.
 * @property {(call?: Call) => any[]} events The stream that makes a call, or ends the turn.
 */

const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

/** @type {Record<string, Dialect>} By the end of the request's path. */
export const dialects = {
  "/chat/completions": {
    messages: (body) => body.messages,
    result: (message, id) => message.tool_call_id === id && message.content,
    events: (call) => {
      const calls = call && [{ index: 0, id: call.id, type: "function", function: { name: call.name, arguments: JSON.stringify(call.params) } }];
      const choices = [
        { index: 0, delta: calls ? { role: "assistant", tool_calls: calls } : { role: "assistant", content: "Done." } },
        { index: 0, delta: {}, finish_reason: calls ? "tool_calls" : "stop" },
      ];
      return [...choices.map((choice) => ({ id: "c", object: "chat.completion.chunk", model: "m", choices: [choice] })), "[DONE]"];
    },
  },
  "/messages": {
    messages: (body) => body.messages,
    result: (message, id) => [message.content].flat().find((part) => part.tool_use_id === id),
    events: (call) => [
      { type: "message_start", message: { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model: "m", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: call ? { type: "tool_use", id: call.id, name: call.name, input: {} } : { type: "text", text: "" } },
      { type: "content_block_delta", index: 0, delta: call ? { type: "input_json_delta", partial_json: JSON.stringify(call.params) } : { type: "text_delta", text: "Done." } },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ],
  },
  "/responses": {
    messages: (body) => body.input,
    result: (item, id) => item.call_id === id && item.output,
    events: (call) => {
      const [name, namespace] = call?.name.split(".").reverse() ?? [];
      const input = typeof call?.params === "string" ? { type: "custom_tool_call", input: call.params } : { type: "function_call", arguments: JSON.stringify(call?.params) };
      const item = call ? { call_id: call.id, name, namespace, ...input } : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
      return [
        { type: "response.created", response: { id: "r" } },
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id: "r", usage } },
      ];
    },
  },
  ":streamGenerateContent": {
    messages: (body) => body.contents,
    result: (content, id) => content.parts.find((/** @type {any} */ part) => part.functionResponse?.id?.endsWith(id))?.functionResponse.response,
    events: (call) => {
      const part = call ? { functionCall: { id: call.id, name: call.name, args: call.params } } : { text: "Done." };
      return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
    },
  },
};
